/* A command's `server` block. */
#include <string.h>

#include "workload/reader.h"

static bool names_port(const gt_template *piece)
{
    for (; piece != NULL; piece = piece->next) {
        if (piece->placeholder != NULL && (piece->placeholder->uses & GT_USES_PORT) != 0)
            return true;
    }
    return false;
}

static bool is_told_port(const gt_command *command)
{
    bool told = false;
    for (size_t i = 0; i < command->server->word_count; i++)
        told = told || names_port(command->server->words[i]);
    for (size_t i = 0; i < command->variable_count; i++)
        told = told || names_port(command->variables[i].value);
    return told;
}

static bool read_port(gt_reader *r, const gt_node *node, gt_command_server *server)
{
    if (node == NULL)
        return true;
    const char *text = gt_read_line(r, node, "port");
    int64_t port = 0;
    if (text == NULL || strcmp(text, "{port}") == 0)
        return text != NULL;
    if (!gt_parse_integer(text, &port) || port < 1 || port > UINT16_MAX)
        return GT_REFUSE(r, node, "port takes \"{port}\" or a number from 1 to %d, not '%s'",
                         UINT16_MAX, text);
    server->port = (uint16_t)port;
    return true;
}

static bool read_path(gt_reader *r, const gt_node *node, gt_command_server *server)
{
    if (node == NULL)
        return true;
    server->http_path = gt_read_text(r, node, "http");
    if (server->http_path == NULL)
        return false;
    const char *end = server->http_path;
    while (*end > ' ' && *end < 0x7f)
        end++;
    return (server->http_path[0] == '/' && *end == '\0') ||
           GT_REFUSE(r, node, "http takes the path of a URL on the server, like /health");
}

static bool read_ready(gt_reader *r, const gt_node *map, gt_command_server *server)
{
    const gt_node *regex = gt_read_find(map, "regex");
    return gt_read_map(r, map, "ready", GT_WORDS("port", "http", "regex")) &&
           read_port(r, gt_read_find(map, "port"), server) &&
           read_path(r, gt_read_find(map, "http"), server) &&
           (regex == NULL || (server->regex = gt_read_pattern(r, regex, &(uint32_t){0})) != NULL);
}

static bool read_keep(gt_reader *r, const gt_node *node, gt_command_server *server)
{
    if (node == NULL)
        return true;
    const char *text = gt_read_text(r, node, "keep");
    return text != NULL && ((gt_parse_integer(text, &server->keep) && server->keep >= 1 &&
                             server->keep <= GT_MAX_SERVERS) ||
                            GT_REFUSE(r, node, "keep takes a whole number from 1 to %d, not '%s'",
                                      GT_MAX_SERVERS, text));
}

bool gt_read_server(gt_reader *r, const gt_node *map)
{
    if (map == NULL)
        return true;
    const size_t own = gt_names_find(r->names, "port");
    if (own != GT_NO_SLOT)
        return GT_FAIL_AT(r->error, r->names->items[own].position,
                          "with a server, 'port' is the port that gputune chooses: rename this");
    gt_command_server *server = GT_NEW(r->arena, gt_command_server, 1);
    r->workload->command.server = server;
    if (!gt_read_map(r, map, "server", GT_WORDS("run", "ready", "keep")) ||
        !gt_read_command_line(r, gt_read_need(r, map, "run", "server"), "run", &server->words,
                              &server->word_count) ||
        !read_ready(r, gt_read_find(map, "ready"), server) ||
        !read_keep(r, gt_read_find(map, "keep"), server))
        return false;
    return server->port != 0 || is_told_port(&r->workload->command) ||
           GT_REFUSE(r, map,
                     "the server isn't told where to listen: put {port} in its line, or give its "
                     "own port, like ready: {port: 8080}");
}
