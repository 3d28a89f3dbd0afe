/* A workload that runs a command, with the flags that it knows turned into knobs. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/units.h"
#include "model/knob.h"
#include "workload/draft/draft.h"
#include "workload/draft/token.h"
#include "workload/draft/write.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

typedef struct flag {
    const char *spellings;
    const char *knob; /* that its value becomes */
} flag;

static const flag common_flags[] = {
    {"--batch --batch-size --batch_size", .knob = "batch"},
    {"--threads --num-threads --num_threads --nthreads", .knob = "threads"},
    {"--workers --num-workers --num_workers", .knob = "workers"},
    {0},
};

static const flag openvino_flags[] = {
    {"-d --target_device", .knob = "device"},
    {"-b --batch_size", .knob = "batch"},
    {"-nireq --number_infer_requests", .knob = "in_flight"},
    {"-nstreams --number_streams", .knob = "streams"},
    {"-nthreads --number_threads", .knob = "threads"},
    {0},
};

typedef struct knob {
    const char *name;
    const char *today;  /* the value that the command gave it, or NULL */
    const char *values; /* NULL to guess them from that */
} knob;

typedef struct draft {
    gt_arena *arena;
    gt_tokens words;
    bool openvino;
    const flag *flags;
    gt_text run;
    gt_text variables;
    knob *knobs;
    size_t knob_count;
    const char *rule; /* for `where`, or NULL */
} draft;

static void add_knob(draft *out, const char *name, const char *today)
{
    for (size_t i = 0; i < out->knob_count; i++) {
        if (strcmp(out->knobs[i].name, name) == 0)
            return;
    }
    if (!gt_word_among(name, "copy cores"))
        *GT_PUSH(out->arena, out->knobs, out->knob_count) = (knob){name, today, NULL};
}

/* The name if `at`, in `word`, starts a placeholder; else NULL. In a script, braces round a name
 * are more likely its own. */
static const char *placeholder_at(gt_arena *arena, const char *word, const char *at)
{
    const size_t length = at[0] == '{' ? strspn(at + 1, NAME_LETTERS) : 0;
    if (length == 0 || at[length + 1] != '}' || isdigit((unsigned char)at[1]) ||
        (at > word && at[-1] == '$'))
        return NULL;
    const char *name = gt_arena_slice(arena, at + 1, length);
    const gt_knob *built_in = gt_knob_find(name);
    if (built_in != NULL)
        return strcmp(built_in->name, name) == 0 ? name : NULL;
    return gt_word_among(name, "copy cores") || strpbrk(word, " \n") == NULL ? name : NULL;
}

/* Keeps the placeholders that the user wrote, and doubles every other brace. */
static const char *as_template(draft *out, const char *word)
{
    gt_text text = {.arena = out->arena};
    for (const char *at = word; *at != '\0'; at++) {
        const char *name = placeholder_at(out->arena, word, at);
        if (name != NULL) {
            add_knob(out, name, NULL);
            gt_text_format(&text, "{%s}", name);
            at += strlen(name) + 1;
        } else {
            gt_text_format(&text, "%c%s", *at, *at == '{' ? "{" : *at == '}' ? "}" : "");
        }
    }
    return gt_text_string(&text);
}

static void add_word(draft *out, const char *word)
{
    const bool bare = word[0] != '\0' && word[strspn(word, NAME_LETTERS "%+,-./:=@{}[]")] == '\0';
    gt_text_format(&out->run, "%s%s", out->run.length > 0 ? " " : "", bare ? "" : "'");
    for (; *word != '\0'; word++)
        gt_text_add_bytes(&out->run, *word == '\'' ? "'\"'\"'" : word, *word == '\'' ? 5 : 1);
    gt_text_add(&out->run, bare ? "" : "'");
}

static const char *flag_name(gt_arena *arena, const char *word)
{
    return gt_arena_slice(arena, word, strcspn(word, "="));
}

/* The value that the command gives the flag, or NULL. */
static const char *flag_value(const draft *out, const char *spellings)
{
    for (size_t at = 0; at < out->words.count; at++) {
        const char *word = out->words.items[at];
        if (gt_word_among(flag_name(out->arena, word), spellings))
            return strchr(word, '=') != NULL ? strchr(word, '=') + 1 : gt_token(out->words, at + 1);
    }
    return NULL;
}

static const char *rewrite_value(draft *out, const char *name, const char *value)
{
    const flag *known = out->flags;
    while (known->spellings != NULL && !gt_word_among(name, known->spellings))
        known++;
    int64_t count = 0;
    const bool is_count = gt_parse_integer(value, &count) && count > 0 && count <= INT32_MAX;
    if (known->knob != NULL &&
        (is_count || (strcmp(known->knob, "device") == 0 && strchr(value, '{') == NULL))) {
        add_knob(out, known->knob, value);
        return gt_arena_format(out->arena, "{%s}", known->knob);
    }
    return as_template(out, value);
}

static void add_words(draft *out)
{
    for (size_t at = 0; at < out->words.count; at++) {
        const char *word = out->words.items[at];
        const char *name = flag_name(out->arena, word);
        if (word[0] == '-' && strchr(word, '=') != NULL)
            add_word(out, gt_arena_format(out->arena, "%s=%s", as_template(out, name),
                                          rewrite_value(out, name, strchr(word, '=') + 1)));
        else
            add_word(out, rewrite_value(out, gt_token(out->words, at - 1), word));
    }
}

/* Each value is a whole word. The baseline's is empty, so the baseline is the command as typed. */
static void add_optional_flag(draft *out, const char *name, const char *values)
{
    gt_text_format(&out->run, " {%s}", name);
    *GT_PUSH(out->arena, out->knobs, out->knob_count) = (knob){name, "", values};
}

/* benchmark_app refuses -nstreams and -nthreads unless the hint is none. Its Python version applies
 * a hint only if that is spelled -hint, and otherwise the one for throughput. */
static void add_openvino_flags(draft *out)
{
    const char *hint = flag_value(out, "-hint");
    const bool has_streams = flag_value(out, "-nstreams --number_streams") != NULL;
    if (flag_value(out, "-b --batch_size -shape -data_shape") == NULL)
        add_optional_flag(out, "b_flag", "'', -b=4, -b=16, -b=64");
    if (flag_value(out, "-nireq --number_infer_requests") == NULL)
        add_optional_flag(out, "nireq_flag", "'', -nireq=1, -nireq=2, -nireq=4");
    if (hint == NULL)
        add_optional_flag(out, "hint_flag",
                          has_streams || flag_value(out, "-nthreads --number_threads") != NULL
                              ? "'', -hint=none"
                              : "'', -hint=latency, -hint=none");
    if (has_streams || (hint != NULL && strcmp(hint, "none") != 0))
        return;
    add_optional_flag(out, "nstreams_flag", "'', -nstreams=1, -nstreams=2, -nstreams=4");
    out->rule = hint == NULL ? "nstreams_flag == '' || hint_flag == '-hint=none'" : NULL;
}

/* Takes the NAME=VALUE words off the front, as a shell would. */
static void take_variables(draft *out)
{
    while (out->words.count > 1 && gt_token_is_name(out->words, 0)) {
        const char *word = out->words.items[0];
        const size_t length = strspn(word, NAME_LETTERS);
        if (word[length] != '=')
            return;
        gt_text_format(&out->variables, "    %.*s: %s\n", (int)length, word,
                       gt_draft_quote(out->arena, as_template(out, word + length + 1)));
        out->words = gt_tokens_slice(out->words, 1, out->words.count);
    }
}

/* The program, its script and its model. Other files that it names may be its outputs. */
static void add_files(const draft *out, const char *folder, gt_text *text)
{
    gt_arena *arena = out->arena;
    const char *model = out->openvino ? flag_value(out, "-m --path_to_model") : NULL;
    const char *program = gt_token(out->words, 0);
    const char *script = gt_token(out->words, 1);
    const char *script_type = strrchr(script, '.');
    const char *model_type = model != NULL ? strrchr(model, '.') : NULL;
    const char *const paths[] = {
        strchr(program, '/') != NULL && program[0] != '/' ? program : NULL,
        script_type != NULL && gt_word_among(script_type, ".py .sh .js .jl") ? script : NULL, model,
        gt_text_equal(model_type, ".xml")
            ? gt_arena_format(arena, "%.*s.bin", (int)(model_type - model), model)
            : NULL};
    gt_text list = {.arena = arena};
    for (size_t i = 0; i < GT_COUNT(paths); i++) {
        struct stat status;
        if (paths[i] != NULL && stat(gt_path_join(arena, folder, paths[i]), &status) == 0 &&
            S_ISREG(status.st_mode))
            gt_text_format(&list, "%s%s", list.length > 0 ? ", " : "",
                           gt_draft_quote(arena, paths[i]));
    }
    if (list.length > 0)
        gt_text_format(text, "  files: [%s]  # guessed: a change in these makes a profile stale\n",
                       gt_text_string(&list));
}

static void add_metrics(const draft *out, gt_text *text)
{
    if (!out->openvino) {
        /* A knob may change what an iteration is. */
        gt_text_add(text, out->knob_count > 0
                              ? "  items: 1  # guessed: items a run, which may be as in 'batch * "
                                "100'. Throughput is items / wall time\n"
                              : "  # Throughput is its loop's iterations a second; with no loop, "
                                "runs a second.\n");
        gt_text_add(text, "  # To read the program's own figures instead:\n  # metrics:\n"
                          "  #   throughput: {regex: '([\\d.]+) items/s'}\n"
                          "  #   latency_p50: {json: latency.median, unit: ms}\n");
        return;
    }
    const char *percentile = flag_value(out, "-latency_percentile --latency_percentile");
    int64_t rank = 50;
    if (percentile != NULL)
        gt_parse_integer(percentile, &rank);
    gt_text_format(text,
                   "  metrics:\n    throughput: {regex: 'Throughput:\\s+([\\d.]+) FPS'}\n"
                   "    latency_p%" PRIu64 ": {regex: '%s:\\s+([\\d.]+) (ms|us)'}\n",
                   (uint64_t)rank, rank == 50 ? "Median" : "percentile\\)?");
}

static const char *guess_values(const draft *out, const knob *swept)
{
    gt_arena *arena = out->arena;
    if (swept->values != NULL)
        return swept->values;
    if (out->openvino && strcmp(swept->name, "hint") == 0)
        return "throughput, latency, none";
    if (strcmp(swept->name, "device") == 0)
        return gt_draft_quote(arena, swept->today ? swept->today : out->openvino ? "CPU" : "cpu");
    if (strcmp(swept->name, "affinity") == 0)
        return "inherit, one_core";
    int64_t today = 0;
    if (swept->today == NULL || !gt_parse_integer(swept->today, &today))
        return strcmp(swept->name, "batch") == 0 ? "1, 4, 16, 64" : "1, 2, 4";
    gt_text values = {.arena = arena};
    if (today > 1)
        gt_text_format(&values, "%" PRId64 ", ", today / 2);
    gt_text_format(&values, "%" PRId64 ", %" PRId64 ", %" PRId64, today, 2 * today, 4 * today);
    return gt_text_string(&values);
}

static void add_knobs(const draft *out, gt_text *text)
{
    gt_text lists[2] = {{.arena = out->arena}, {.arena = out->arena}};
    gt_text baseline = {.arena = out->arena};
    for (const knob *swept = out->knobs; swept != NULL && swept < out->knobs + out->knob_count;
         swept++) {
        gt_text_format(&lists[gt_knob_find(swept->name) != NULL], "  %s: [%s]  # guessed\n",
                       swept->name, guess_values(out, swept));
        if (swept->today != NULL)
            gt_text_format(&baseline, "%s%s: %s", baseline.length > 0 ? ", " : "", swept->name,
                           gt_draft_quote(out->arena, swept->today));
    }
    gt_text_add(text, "\n# What is listed here is swept too. A placeholder like {batch} passes it "
                      "on.\n");
    if (out->knob_count == 0)
        gt_text_add(text, "# parameters: {threads: [1, 2, 4]}\n# sweep: {batch: [1, 4, 16, 64]}\n");
    static const char *const keys[] = {"parameters", "sweep"};
    for (size_t i = 0; i < GT_COUNT(keys); i++) {
        if (lists[i].length > 0)
            gt_text_format(text, "%s:\n%s", keys[i], gt_text_string(&lists[i]));
    }
    if (out->rule != NULL)
        gt_text_format(text, "where: [\"%s\"]\n", out->rule);
    if (baseline.length > 0)
        gt_text_format(text, "baseline: {%s}  # as the command was given\n",
                       gt_text_string(&baseline));
}

const char *gt_draft_command(gt_arena *arena, const char *const *words, size_t count,
                             const char *folder, gt_error *error)
{
    draft out = {.arena = arena, .run = {.arena = arena}, .variables = {.arena = arena}};
    for (size_t i = 0; i < count; i++) {
        if (!gt_draft_check_text(arena, words[i], error))
            return NULL;
        *GT_PUSH(arena, out.words.items, out.words.count) = words[i];
    }
    take_variables(&out);
    out.openvino = strcmp(gt_path_name(gt_token(out.words, 0)), "benchmark_app") == 0;
    out.flags = out.openvino ? openvino_flags : common_flags;
    add_words(&out);
    if (out.openvino)
        add_openvino_flags(&out);

    gt_text text = {.arena = arena};
    gt_text_format(&text,
                   GT_DRAFT_HEADING
                   "command:\n  # It runs in this file's folder, with no shell.%s\n"
                   "  run: %s\n",
                   out.openvino ? " With no -t or -niter, a run takes a minute." : "",
                   gt_draft_quote(arena, gt_text_string(&out.run)));
    if (out.variables.length > 0)
        gt_text_format(&text, "  env:\n%s", gt_text_string(&out.variables));
    gt_text_add(&text,
                "  watch: true  # finds what slows it, and tries to mend that from outside\n");
    add_files(&out, folder, &text);
    add_metrics(&out, &text);
    add_knobs(&out, &text);
    return gt_text_string(&text);
}
