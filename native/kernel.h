/* The kernel's interface. cffi reads this file and block.h, without their preprocessor lines. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "block.h"

/* ---- bridge.c: the Pi's end of the link to the ADC bridge ---- */

/* Read until `wanted` bytes have come or the device falls quiet, with more patience for the first `due` of them.
   Returns how many came, or -errno. */
long sg_gather(int fd, uint8_t *out, size_t due, size_t wanted);

/* The first `channels` (an even number) of every scan, in counts about zero. */
void sg_unpack(const struct sg_block *blocks, size_t count, size_t channels, int16_t *counts);

/* ---- contact.c ---- */

/* Whether something is on one mat. Times are frame numbers. */
typedef struct {
    bool pressed;
    bool released; /* the contact ended with the latest frame; the caller clears this */
    int64_t began;
    int32_t still;        /* frames in a row in which the mat looked empty and nothing moved */
    int32_t fading;       /* frames for which the hum filter still holds some of a step that has ended */
    int32_t learnt;       /* frames that the offsets rest on; 0 until the caller has set them */
    int32_t most_sensors; /* that the contact has borne on at once */
    float peak_load;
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
    float *sign;   /* -1 for a disc that is known to be wired backwards, and otherwise 1 */
    float *force;  /* free of offset and hum */
    float *slack;  /* how much force may be left over once the foot has gone, apart from drift */
    float *carry;  /* from a frame's mean force to the force at its end */

    /* (channels), gathered over a survey; the caller reads them when one ends */
    float *total, *roughness; /* sums of counts, and of the sizes of their second differences */
    float *lowest, *highest;  /* of the hum-free change */
} sg_tracker;

/* Take in scans until a contact or a survey ends, or none are left. Returns how many were taken. */
size_t sg_track(sg_tracker *tracker, const int16_t *counts, size_t scans);

/* ---- distances.c ---- */

/* What goes with a point's coordinates, which are whole steps. */
typedef struct {
    float step, square, weight; /* `square` is of the point's distance from the origin */
} sg_point;

/* Each squared distance times both weights, as (queries, points). A point is an sg_point and then its coordinates, and
   the next begins `point_bytes` further on. */
void sg_distances(const int16_t *queries, const sg_point *query_heads, size_t query_count, const int8_t *points,
                  size_t point_count, size_t point_bytes, size_t dimensions, float *distances);

/* ---- steps.c: kernel/steps.py describes the arrays ---- */

typedef struct {
    const float *force; /* (frames, sensors) */
    size_t frames;
} sg_step;

typedef struct {
    size_t phases, frames, peak_frame;
    size_t across, along; /* points of a frame */
    const float *across_mm, *along_mm;
    float blur_mm, gain;
} sg_camera;

void sg_expand_step(const uint8_t *changes, const uint8_t *loaded, size_t frames, size_t sensors, float quantum,
                    float *force);
void sg_phases(const sg_step *steps, size_t count, size_t sensors, size_t phases, double left_out, double margin,
               float *means, float *durations);
void sg_locate(const float *pressure, const float *sensors_mm, size_t steps, size_t phases, size_t sensors,
               float *angles, float *place_mm);
void sg_film(const sg_camera *camera, const float *pressure, const float *place_mm, const float *exposures,
             size_t steps, size_t sensors, float *film);

/* ---- polyline.c ---- */

/* The height at each x of the line through `corners` points of rising x, which is flat beyond its ends. */
void sg_polyline(const float *corners_x, const float *corners_y, size_t corners, const float *x, float *y, size_t count);

/* ---- dtw.c ---- */

/* The least sum of squared differences along a warping path from a[0], b[0] to a[n-1], b[m-1], where n >= m >= 1.
   The path stays within `reach` samples of b from the straight line. Returns -1 if memory runs out. */
double sg_dtw(const float *a, int n, const float *b, int m, int reach);

/* ---- creases.c ---- */

enum { SG_CREASE_COLUMNS = 6, SG_CREASE_ROWS = 15 }; /* of patches, each 32 pixels square */

/* A binary image, dealt into its four phases by the parity of y and x. A word holds the 16 pixels that one phase has
   in one line of a patch, with bit 0 on the left. `skin` says which squares of 2 x 2 pixels count. */
typedef struct {
    uint16_t dark[2][2][SG_CREASE_COLUMNS][16 * SG_CREASE_ROWS];
    uint16_t skin[SG_CREASE_COLUMNS][16 * SG_CREASE_ROWS];
} sg_creases;

/* The most that the probe's agreeing pixels can outnumber its others, as a share of the two skins' geometric mean.
   Each patch moves by -16 to 15 pixels, and pays `stiffness` (0 to 64) times the square of each difference from its
   neighbour's move. `barred` and `moves` are NULL, or hold (x, y) for each patch, row by row: a move that earns
   nothing, nor do those within a pixel of it; and room for the moves that were made. */
double sg_match_creases(const sg_creases *probe, const sg_creases *enrolled, int stiffness, const int32_t *barred,
                        int32_t *moves);

/* ---- gabor.c ---- */

/* Filter every second pixel of every second row, each with the complex kernel that `choices` names for it.
   `image` is (2 * rows + 22, 2 * columns + 22), `kernels` is (any, 2, 24, 24) and `out` is (rows, columns, 2). */
void sg_steered_filter(const float *image, const float *kernels, const int32_t *choices, int rows, int columns,
                       float *out);

/* ---- minutiae_seeds.c and minutiae_growth.c ---- */

typedef struct {
    const float *points; /* (count, 4): x and y in mm, direction, clarity; in order of y */
    int count;
    const uint8_t *flow; /* (rows, columns, 2): the ridges' angle and their clarity */
    int rows, columns;
    float cell_mm;
} sg_print;

/* Write up to `wanted` pairs of minutiae whose surroundings agree best, best first, as (index in a, index in b).
   Only pairs within `max_turn` radians and `max_shift_mm` count. Returns how many there are, or -1 without memory. */
int sg_likely_pairs(const sg_print *a, const sg_print *b, float max_turn, float max_shift_mm, int wanted,
                    int32_t *pairs);

/* Grow a pairing from each of `count` seeds that is a pair of indices, and return the best one's log likelihood ratio,
   or NaN without memory. `partners` gets, for each minutia of a, the index of its partner in b, or -1. */
float sg_grow_pairing(const sg_print *a, const sg_print *b, const int32_t *seeds, int count, int32_t *partners);
