/* Preloaded, this sends the process the signal $SIGNAL just before its $RENAME-th rename. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

int rename(const char *from, const char *to) {
    static int count;
    const char *fatal = getenv("RENAME"), *number = getenv("SIGNAL");
    if (fatal && number && ++count == atoi(fatal))
        raise(atoi(number));
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
