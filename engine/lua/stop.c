#include "lua/stop.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

/* A flag and not sigwait: OpenBLAS starts threads before main, and any of them may get the signal. */
static atomic_bool requested;

static void note_request(int number) {
    (void)number;
    requested = true;
}

void stop_listen(bool listening) {
    const struct sigaction action = {.sa_handler = listening ? note_request : SIG_DFL,
                                     .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGUSR1, &action, NULL);
}

bool stop_requested(void) {
    return requested;
}
