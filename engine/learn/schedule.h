/* A schedule written as points: "0:1 0.1:1.1 cosine 1:0.1". A point is a share of the updates, and what the
 * learning rate is multiplied by there. A straight line leads to it, or half a cosine if that word comes
 * first. Two points at one share make a jump, and the last factor holds to the end. */
#pragma once

#include "base/error.h"

#include <jansson.h>

enum { MOST_SCHEDULE_POINTS = 1001 };

typedef struct {
    double share, factor;
    bool by_cosine;
} SchedulePoint;

typedef struct {
    SchedulePoint points[MOST_SCHEDULE_POINTS];
    int count;
} Schedule;

bool schedule_read(const char *text, Schedule *schedule, Error *error);

/* The same schedule, spelt in the one way that enters a run's id. */
json_t *schedule_convert(const char *text, Error *error);

double schedule_factor(const Schedule *schedule, double share);
