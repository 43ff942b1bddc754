/* "native.processes": other programs, always started afresh and never through a shell. */
#include "lua/binding.h"

#include "lua/stop.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 3000, SIGNAL_STATUS = 128 };

/* The words stay alive in the list at index 1. */
static char **check_words(lua_State *lua) {
    const lua_Integer count = luaL_len(lua, 1);
    const char **words = lua_newuserdatauv(lua, (count + 1) * sizeof *words, 0);
    for (lua_Integer i = 0; i < count; i++) {
        luaL_argcheck(lua, lua_geti(lua, 1, i + 1) == LUA_TSTRING, 1, "every word must be text");
        words[i] = lua_tostring(lua, -1);
        lua_pop(lua, 1);
    }
    words[count] = NULL;
    return (char **)words;
}

static int cannot_start(lua_State *lua, const char *program, int cause) {
    Error error = {0};
    error_set(&error, ERROR_FAILURE, "cannot start %s: %s", program,
              cause == ENOENT ? "it is not installed, or not on PATH" : strerror(cause));
    return raise_error(lua, &error);
}

static int exit_status(int state) {
    return WIFEXITED(state) ? WEXITSTATUS(state) : SIGNAL_STATUS + WTERMSIG(state);
}

/* execute(words) -> exit status, and all that the program printed */
static int execute(lua_State *lua) {
    char **words = check_words(lua);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return cannot_start(lua, words[0], errno);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    pid_t child;
    const int cause = posix_spawnp(&child, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    luaL_Buffer output;
    luaL_buffinit(lua, &output);
    char block[4096];
    for (ssize_t size; (size = read(ends[0], block, sizeof block)) > 0;)
        luaL_addlstring(&output, block, size);
    close(ends[0]);
    luaL_pushresult(&output);
    int state = 0;
    if (cause != 0 || waitpid(child, &state, 0) < 0)
        return cannot_start(lua, words[0], cause ? cause : errno);
    lua_pushinteger(lua, exit_status(state));
    lua_insert(lua, -2);
    return 2;
}

/* start_self(words) -> process id. It is this very program, even if its file has been rebuilt since. */
static int start_self(lua_State *lua) {
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    pid_t child;
    const int cause = posix_spawn(&child, "/proc/self/exe", NULL, NULL, check_words(lua), environ);
    if (cause != 0)
        return cannot_start(lua, "a worker", cause);
    lua_pushinteger(lua, child);
    return 1;
}

/* wait(stoppable) -> the id and exit status of the next child to end, or nothing on a request to stop */
static int wait_for_child(lua_State *lua) {
    for (int state; !(lua_toboolean(lua, 1) && stop_requested()); usleep(POLL_MICROSECONDS)) {
        const pid_t child = waitpid(-1, &state, WNOHANG);
        if (child < 0)
            return luaL_error(lua, "no child to wait for");
        if (child > 0) {
            lua_pushinteger(lua, child);
            lua_pushinteger(lua, exit_status(state));
            return 2;
        }
    }
    return 0;
}

/* stop(id): asks a child to stop at a checkpoint */
static int stop_child(lua_State *lua) {
    kill((pid_t)luaL_checkinteger(lua, 1), SIGTERM);
    return 0;
}

/* listen(on) -> whether a stop has been requested; see stop.h */
static int listen_for_stop(lua_State *lua) {
    stop_listen(lua_toboolean(lua, 1));
    lua_pushboolean(lua, stop_requested());
    return 1;
}

/* cores() -> how many this process may use */
static int cores(lua_State *lua) {
    cpu_set_t allowed;
    lua_pushinteger(lua, sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1);
    return 1;
}

/* id() -> this process's */
static int own_id(lua_State *lua) {
    lua_pushinteger(lua, getpid());
    return 1;
}

int open_processes(lua_State *lua) {
    static const luaL_Reg functions[] = {{"execute", execute},
                                         {"start_self", start_self},
                                         {"wait", wait_for_child},
                                         {"stop", stop_child},
                                         {"listen", listen_for_stop},
                                         {"cores", cores},
                                         {"id", own_id},
                                         {NULL, NULL}};
    signal(SIGCHLD, SIG_DFL); /* had our parent left it ignored, exit statuses would be lost */
    luaL_newlib(lua, functions);
    return 1;
}
