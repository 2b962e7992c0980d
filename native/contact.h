#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether something is on one mat. Times are frame numbers. */
typedef struct {
    bool pressed;
    bool released; /* the contact ended with the latest frame; the caller clears this */
    int64_t began;
    int32_t still;  /* frames in a row in which the mat looked empty and nothing moved */
    int32_t learnt; /* frames that the offsets rest on; 0 until the caller has set them */
} sg_contact;

/* Follows two mats through a stream of scans. The caller owns every array. Forces are in newtons. */
typedef struct {
    size_t channels, scans_per_frame, history_frames, survey_frames;
    float newtons_per_count; /* what one count, for one scan, adds to the force */
    int64_t frame;           /* how many are complete */
    size_t filled;           /* scans of the next one */
    int16_t *scans;          /* (scans_per_frame, channels) */
    sg_contact mats[2];

    /* (history_frames, channels), a ring */
    float *changes; /* of the mean force since the frame before, with the offset still in it */
    bool *clipped;

    /* (channels) */
    float *offset; /* the change that a frame shows at rest */
    float *noise;  /* its standard deviation; a huge one takes the channel out of every decision */
    float *force;  /* free of offset and hum */
    float *slack;  /* how much force may be left over once the foot has gone, apart from drift */
    float *carry;  /* from a frame's mean force to the force at its end */

    /* (channels), gathered over a survey; the caller reads them when one ends */
    float *total, *roughness; /* sums of counts, and of the sizes of their second differences */
    float *lowest, *highest;  /* of the hum-free change */
} sg_tracker;

/* Take in scans until a contact or a survey ends, or none are left. Returns how many were taken. */
size_t sg_track(sg_tracker *tracker, const int16_t *counts, size_t scans);
