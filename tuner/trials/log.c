#include "trials/log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "trials/log_lines.h"

static const char opening[] = "{\"" GT_LOG_MARK "\":";
static const size_t longest_line_bytes = 4 << 20;

typedef struct reader {
    FILE *file;
    char *line;
    size_t length;
    size_t offset; /* of the next line */
} reader;

/* False at the file's end, where a line that lacks its own end was cut. */
static bool next_line(reader *from)
{
    int byte = 0;
    from->length = 0;
    while (from->length < longest_line_bytes && (byte = getc_unlocked(from->file)) != EOF &&
           byte != '\n')
        from->line[from->length++] = (char)byte;
    from->offset += from->length + 1;
    return byte == '\n';
}

static bool read_header(reader *from, const char *path, json_t **header, gt_error *error)
{
    const bool whole = next_line(from);
    const size_t compared = from->length < strlen(opening) ? from->length : strlen(opening);
    *header = whole ? json_loadb(from->line, from->length, 0, NULL) : NULL;
    if (!whole && memcmp(from->line, opening, compared) == 0)
        return true;
    const json_int_t format = json_integer_value(json_object_get(*header, GT_LOG_MARK));
    if (format > GT_LOG_FORMAT)
        return GT_FAIL(error, GT_ERROR_INPUT,
                       "%s is a trial log of format %lld, and this gputune reads format %d", path,
                       (long long)format, GT_LOG_FORMAT);
    return format == GT_LOG_FORMAT || GT_FAIL(error, GT_ERROR_INPUT, "%s is no trial log", path);
}

/* A damaged line costs that trial alone. A crash on the last line is left out too: what killed the
 * run may have reached its worker first. */
static void read_trials(reader *from, const gt_session *session, gt_log_content *content)
{
    size_t last_crash_at = 0;
    content->sound_bytes = from->offset;
    gt_log_line_migrate(content->header, &session->machine, session->workload->engine);
    while (next_line(from)) {
        json_t *line = json_loadb(from->line, from->length, 0, NULL);
        gt_log_line_migrate(line, &session->machine, session->workload->engine);
        const gt_trial *trial = gt_log_trial_read(session, line);
        const bool crash = trial != NULL && trial->result.status == GT_STATUS_CRASHED;
        last_crash_at = crash ? content->sound_bytes : 0;
        if (json_is_string(json_object_get(line, "changed")))
            gt_versions_mark_changed(content->header, gt_log_text(line, "changed"));
        gt_versions_forget(content->header, gt_log_text(line, "built"));
        content->finished = json_is_true(json_object_get(line, "finished"));
        content->cut = json_is_true(json_object_get(line, "cut"));
        if (!content->finished)
            content->sound_bytes = from->offset;
        if (trial != NULL)
            *GT_PUSH(session->arena, content->trials.items, content->trials.count) = trial;
        json_decref(line);
    }
    if (last_crash_at > 0) {
        content->trials.count--;
        content->sound_bytes = last_crash_at;
    }
}

static bool fail_to(const char *verb, const char *path, gt_error *error)
{
    return gt_file_fail(verb, path, errno, error);
}

bool gt_log_read(const gt_session *session, const char *path, gt_log_content *content,
                 gt_error *error)
{
    *content = (gt_log_content){0};
    FILE *file = fopen(path, "rbe");
    if (file == NULL)
        return fail_to("read", path, error);
    gt_arena arena = {0};
    reader from = {.file = file, .line = GT_NEW(&arena, char, longest_line_bytes)};
    bool ok = read_header(&from, path, &content->header, error);
    if (ok && content->header != NULL)
        read_trials(&from, session, content);
    ok = (ferror(file) == 0 || fail_to("read", path, error)) && ok;
    if (!ok) {
        json_decref(content->header);
        *content = (gt_log_content){0};
    }
    fclose(file);
    gt_arena_release(&arena);
    return ok;
}

/* Where the file system has no locks, the log is written without one. */
bool gt_log_open(gt_log *log, const char *path, gt_error *error)
{
    if (gt_file_is_stream(path))
        return GT_FAIL(error, GT_ERROR_INPUT, "a trial log must be a file, and %s is none", path);
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return fail_to("write", path, error);
    struct stat status;
    const bool taken = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (taken || (fstat(descriptor, &status) == 0 && status.st_nlink == 0)) {
        close(descriptor);
        return GT_FAIL(error, GT_ERROR_INPUT, "another run is writing %s", path);
    }
    *log = (gt_log){path, descriptor};
    return true;
}

static bool add_line(const gt_log *log, const json_t *line, gt_error *error)
{
    char *text = json_dumps(line, JSON_COMPACT | JSON_REAL_PRECISION(15));
    if (text == NULL)
        abort();
    const size_t length = strlen(text);
    text[length] = '\n';
    const bool ok =
        gt_write_all(log->descriptor, text, length + 1) || fail_to("write", log->path, error);
    free(text);
    return ok;
}

/* A log quotes what programs print, so from here on it is its owner's alone. */
static bool shorten(const gt_log *log, size_t bytes, gt_error *error)
{
    fchmod(log->descriptor, 0600);
    return ftruncate(log->descriptor, (off_t)bytes) == 0 || fail_to("write", log->path, error);
}

bool gt_log_begin(const gt_log *log, const json_t *header, gt_error *error)
{
    return shorten(log, 0, error) && add_line(log, header, error);
}

bool gt_log_continue(const gt_log *log, const gt_log_content *content, gt_error *error)
{
    return shorten(log, content->sound_bytes, error);
}

bool gt_log_add(const gt_log *log, const gt_trial *trial, gt_error *error)
{
    json_t *line = gt_log_trial_new(trial);
    const bool ok = add_line(log, line, error);
    json_decref(line);
    return ok;
}

bool gt_log_add_change(const gt_log *log, const char *name, bool built, gt_error *error)
{
    json_t *line = json_pack("{ss}", built ? "built" : "changed", name);
    const bool ok = add_line(log, line, error);
    json_decref(line);
    return ok;
}

/* A network file system may report a full disk only now. */
bool gt_log_finish(const gt_log *log, bool cut, gt_error *error)
{
    json_t *line = json_pack("{sbsb}", "finished", true, "cut", cut);
    const bool ok = add_line(log, line, error) &&
                    (fsync(log->descriptor) == 0 || fail_to("write", log->path, error));
    json_decref(line);
    return ok;
}

void gt_log_close(gt_log *log, bool remove)
{
    if (log->path == NULL)
        return;
    if (remove)
        unlink(log->path);
    close(log->descriptor);
    *log = (gt_log){0};
}
