#include "watch/fixes/build_inputs.h"

#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_FOLDERS = 32,
    MOST_HEADERS = 256,
    MOST_INPUT_BYTES = 16 << 20,
};

typedef struct scan {
    gt_build_inputs *inputs;
    const char *folders[MOST_FOLDERS];
    size_t folder_count;
    struct {
        dev_t device;
        ino_t inode;
    } headers[MOST_HEADERS];
    size_t header_count;
} scan;

static void add(gt_build_inputs *inputs, const void *bytes, size_t length)
{
    const size_t total = inputs->length + sizeof length + length;
    char *grown =
        total <= MOST_INPUT_BYTES && !inputs->unsure ? realloc(inputs->bytes, total) : NULL;
    if (grown == NULL) {
        inputs->unsure = true;
        return;
    }
    memcpy(grown + inputs->length, &length, sizeof length);
    if (length > 0)
        memcpy(grown + total - length, bytes, length);
    *inputs = (gt_build_inputs){grown, total, false};
}

/* Cuts `options` up. */
static void read_options(scan *self, char *options)
{
    bool is_folder = false;
    for (const char *word; (word = strsep(&options, " \t\n")) != NULL;) {
        const bool names_folder = is_folder ? word[0] != '\0' : strncmp(word, "-I", 2) == 0;
        const char *folder = is_folder ? word : word + 2 * (size_t)names_folder;
        if (word[0] == '@' || strncmp(word, "-i", 2) == 0 || strncmp(word, "--i", 3) == 0 ||
            strncmp(word, "-X", 2) == 0 || self->folder_count == MOST_FOLDERS ||
            (names_folder && strpbrk(folder, "\"'\\") != NULL))
            self->inputs->unsure = true;
        else if (names_folder && folder[0] != '\0')
            self->folders[self->folder_count++] = folder;
        is_folder = word[0] == '\0' ? is_folder : strcmp(word, "-I") == 0;
    }
}

/* As the compiler reads it: with continued lines joined. */
static char *joined_copy(const char *text, size_t length)
{
    char *copy = malloc(length + 1);
    size_t count = 0;
    for (size_t i = 0; copy != NULL && i < length; i++) {
        size_t end = i + 1;
        while (text[i] == '\\' && end < length && text[end] != '\n' &&
               isspace((unsigned char)text[end]))
            end++;
        if (text[i] == '\\' && end < length && text[end] == '\n')
            i = end;
        else
            copy[count++] = (char)(text[i] != '\0' ? text[i] : ' ');
    }
    if (copy != NULL)
        copy[count] = '\0';
    return copy;
}

static void scan_text(scan *self, const char *text, size_t length, const char *folder);

/* False if it has been read before. */
static bool note_header(scan *self, const struct stat *status)
{
    size_t index = 0;
    while (index < self->header_count && (self->headers[index].device != status->st_dev ||
                                          self->headers[index].inode != status->st_ino))
        index++;
    add(self->inputs, &index, sizeof index);
    self->inputs->unsure = self->inputs->unsure || index == MOST_HEADERS;
    if (index < self->header_count || self->inputs->unsure)
        return false;
    self->headers[index].device = status->st_dev;
    self->headers[self->header_count++].inode = status->st_ino;
    return true;
}

/* Whether there is such a file. That there is none is an input too. */
static bool add_header(scan *self, const char *folder, const char *name, size_t name_length)
{
    char path[PATH_MAX];
    struct stat status;
    snprintf(path, sizeof path, "%s/%.*s", name[0] == '/' ? "" : folder, (int)name_length, name);
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        add(self->inputs, "", 0);
        return false;
    }
    if (!note_header(self, &status))
        return true;
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const size_t length = (size_t)status.st_size;
    char *text = file >= 0 && length < MOST_INPUT_BYTES ? malloc(length + 1) : NULL;
    const bool whole = text != NULL && read(file, text, length + 1) == (ssize_t)length;
    if (file >= 0)
        close(file);
    *strrchr(path, '/') = '\0';
    if (whole)
        scan_text(self, text, length, path);
    self->inputs->unsure = self->inputs->unsure || !whole;
    free(text);
    return true;
}

static void add_included(scan *self, const char *rest, const char *folder)
{
    rest += strspn(rest, " \t");
    const size_t length = *rest == '"' || *rest == '<' ? strcspn(rest + 1, "\">\n") : 0;
    bool found = length > 0 && add_header(self, folder, rest + 1, length);
    for (size_t i = 0; length > 0 && i < self->folder_count; i++)
        found = add_header(self, self->folders[i], rest + 1, length) || found;
    self->inputs->unsure = self->inputs->unsure || !found;
}

/* "#", its other spellings "%:" and "??=", or the end of a comment that may follow one. */
static bool may_be_directive(const char *text, const char *word)
{
    while (word > text && word[-1] != '\n' && isspace((unsigned char)word[-1]))
        word--;
    return word > text && (word[-1] == '#' || (word > text + 1 && (!strncmp(word - 2, "%:", 2) ||
                                                                   !strncmp(word - 2, "?=", 2) ||
                                                                   !strncmp(word - 2, "*/", 2))));
}

static bool has_other_inputs(const char *text)
{
    static const char *const words[] = {"__has_include", "__has_embed", "__DATE__", "__TIME",
                                        "?\?/"};
    for (size_t i = 0; i < GT_LENGTH(words); i++) {
        if (strstr(text, words[i]) != NULL)
            return true;
    }
    return false;
}

static void scan_text(scan *self, const char *text, size_t length, const char *folder)
{
    static const char *const directives[] = {"include", "import", "embed"};
    add(self->inputs, text, length);
    char *joined = joined_copy(text, length);
    self->inputs->unsure = self->inputs->unsure || joined == NULL || has_other_inputs(joined);
    for (size_t i = 0; i < GT_LENGTH(directives) && joined != NULL; i++) {
        for (const char *at = joined;
             !self->inputs->unsure && (at = strstr(at, directives[i])) != NULL; at++) {
            if (may_be_directive(joined, at))
                add_included(self, at + strlen(directives[i]), folder);
        }
    }
    free(joined);
}

gt_build_inputs *gt_build_inputs_new(const void *devices, size_t device_bytes, const char *options,
                                     const char *source, size_t source_bytes)
{
    scan self = {calloc(1, sizeof(gt_build_inputs)), {"."}, .folder_count = 1};
    char *words = strdup(options);
    if (self.inputs != NULL && words != NULL && !has_other_inputs(options)) {
        add(self.inputs, devices, device_bytes);
        add(self.inputs, options, strlen(options));
        read_options(&self, words);
        scan_text(&self, source, source_bytes, ".");
    }
    free(words);
    if (self.inputs != NULL && self.inputs->length > 0 && !self.inputs->unsure)
        return self.inputs;
    gt_build_inputs_free(self.inputs);
    return NULL;
}

void gt_build_inputs_free(gt_build_inputs *inputs)
{
    if (inputs != NULL)
        free(inputs->bytes);
    free(inputs);
}

bool gt_build_inputs_equal(const gt_build_inputs *a, const gt_build_inputs *b)
{
    return a != NULL && b != NULL && a->length == b->length &&
           memcmp(a->bytes, b->bytes, a->length) == 0;
}
