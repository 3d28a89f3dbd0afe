/* What the commands share. Each is one file that defines a gt_cli_command, and a row in main.c. */
#ifndef GT_CLI_CLI_H
#define GT_CLI_CLI_H

#include <jansson.h>
#include <stdint.h>

#include "base/arena.h"

typedef struct gt_option {
    const char *name;     /* "budget", for --budget */
    char letter;          /* 'o', for -o; or 0 */
    const char *argument; /* its name in the help, or NULL for a switch; "LOG..." takes several */
    const char *help;
} gt_option;

typedef struct gt_given_option {
    const gt_option *option;
    const char *value; /* "" for a switch */
} gt_given_option;

/* One command line, taken apart. --json and --help belong to every command. */
typedef struct gt_call {
    gt_arena *arena; /* lasts until the program ends */
    bool json;
    gt_given_option *options;
    size_t option_count;
    const char **operands;
    size_t operand_count;
    const char *const *rest; /* the words after "--", for a command that takes them */
    size_t rest_count;
    bool printed_json; /* so a failure doesn't print a second document */
} gt_call;

typedef struct gt_cli_command {
    const char *name;
    const char *usage;   /* what follows the name: "[WORKLOAD] [options]" */
    const char *summary; /* NULL keeps it out of the list of commands */
    const char *description;
    const gt_option *options;
    size_t option_count;
    size_t least_operands;
    size_t most_operands;
    bool takes_rest;
    /* On false, main prints the message unless it is empty, and the kind gives the exit code. */
    bool (*run)(gt_call *call, gt_error *error);
} gt_cli_command;

bool gt_call_parse(const gt_cli_command *command, const char *const *words, size_t count,
                   gt_call *call, gt_error *error);

/* The option's last value, or NULL if it wasn't given. */
const char *gt_call_value(const gt_call *call, const char *name);

/* These leave `value` alone if the option wasn't given. A time must be above 0. */
bool gt_call_integer(const gt_call *call, const char *name, int64_t least, int64_t *value,
                     gt_error *error);
bool gt_call_time(const gt_call *call, const char *name, int64_t *value_ns, gt_error *error);

/* Prints the command's one JSON document, and takes the reference. */
void gt_call_print_json(gt_call *call, json_t *document);

/* Prints to stdout or stderr with control characters made harmless. */
void gt_print(const char *format, ...) GT_PRINTF(1, 2);
void gt_print_note(const char *format, ...) GT_PRINTF(1, 2);

/* From now on, a reader that leaves early (`| head`) ends the process only in gt_print_finish. */
void gt_print_defer_broken_pipe(void);

/* Whether everything reached stdout. */
bool gt_print_finish(void);

#endif
