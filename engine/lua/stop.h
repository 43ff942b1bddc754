/* SIGINT, SIGTERM and Slurm's warning SIGUSR1, turned into a request to stop at a checkpoint. */
#pragma once

#include <stdbool.h>

/* While this is off, the signals end the process as usual. */
void stop_listen(bool listening);
bool stop_requested(void);
