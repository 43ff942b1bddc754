#include "lua/offer.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

/* A process ignores this one by default, so an offer to a worker that is only starting does no harm. */
enum { OFFER_SIGNAL = SIGURG };

static atomic_int offered;

void offer_threads(pid_t worker, int threads) {
    sigqueue(worker, OFFER_SIGNAL, (union sigval){.sival_int = threads});
}

static void note_offer(int number, siginfo_t *signal, void *context) {
    (void)number, (void)context;
    if (signal->si_code == SI_QUEUE)
        offered = signal->si_value.sival_int;
}

void offer_listen(void) {
    sigaction(OFFER_SIGNAL,
              &(struct sigaction){.sa_sigaction = note_offer, .sa_flags = SA_SIGINFO | SA_RESTART}, NULL);
}

int offered_threads(void) {
    return offered;
}
