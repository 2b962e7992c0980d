/* Integrate the discs' signals to force, frame by frame, and tell when each mat is pressed and released. */
#include "kernel.h"

#include <math.h>
#include <string.h>

#include "simd.h"

#define FULL_SCALE 2047
#define ROUGHEST 1023 /* so that the sum over 64 scans fits 16 bits */
#define HUM_TAPS 4
#define OUTER_TAP 0.1381966f
#define INNER_TAP 0.3618034f
#define MEMORY_FRAMES 200 /* offsets follow the last 2 s */
#define LEAK 0.1f         /* of an empty mat's force, each frame */
#define STILL_FRAMES 3
#define HYSTERESIS 0.03f /* of its peak load, that a disc and its cover may fail to give back */
/* A step lasts this long, and bears on at least so many sensors at once. A wheel bears on fewer. */
#define SHORTEST_STEP_FRAMES 30
#define LONGEST_STEP_FRAMES 200
#define STEP_SENSORS 7
#define UNLOADED 0.25f  /* of a step's peak load, that the hum filter may still show at toe-off */
#define FLAT 0.003f     /* of a step's peak load, by which a sensor may still move in the frame after toe-off */
#define UNEVEN_HUM 0.15f /* of the hum, by which a sensor's typically differs from the mean */
#define FADING_FRAMES 5 /* after toe-off, until the last of the step has come through the hum filter */
/* In units of a channel's noise. */
#define PRESSED 40.0f
#define MOVING 4.0f
#define DRIFTED 6.0f
#define LAGGING 0.5f /* how far an offset may trail a steady drift */

INLINE float larger(float a, float b) { return a > b ? a : b; }
INLINE float smaller(float a, float b) { return a < b ? a : b; }
INLINE uint16_t most(uint16_t a, uint16_t b) { return a > b ? a : b; }
INLINE uint16_t least(uint16_t a, uint16_t b) { return a < b ? a : b; }
INLINE uint16_t magnitude(int16_t a) { return a < 0 ? -a : a; }

INLINE size_t ring_row(const sg_tracker *t, size_t frames_ago) {
    return (t->frame + t->history_frames - frames_ago) % t->history_frames * t->channels;
}

/* The first running sum is force, and the second accumulated pressure (Vera-Rodriguez 2011, equations 1 and 2). */
INLINE void integrate_frame(sg_tracker *t) {
    const size_t channels = t->channels, scans = t->scans_per_frame;
    int32_t first[channels], second[channels];
    for (size_t c = 0; c < channels; c++) first[c] = second[c] = 0;
    for (size_t scan = 0; scan < scans; scan++)
        for (size_t c = 0; c < channels; c++) second[c] += first[c] += t->scans[scan * channels + c];
    float *changes = t->changes + ring_row(t, 0);
    const float scale = t->newtons_per_count, mean_scale = scale / scans;
#pragma omp simd
    for (size_t c = 0; c < channels; c++) {
        float mean = second[c] * mean_scale;
        changes[c] = t->carry[c] + mean;
        t->carry[c] = first[c] * scale - mean;
        t->total[c] += first[c];
    }
}

/* Second differences hold the noise, and next to nothing of feet or hum. All of this fits 16-bit lanes. */
INLINE void inspect_frame(sg_tracker *t) {
    const size_t channels = t->channels, scans = t->scans_per_frame;
    uint16_t roughness[channels], peak[channels];
    for (size_t c = 0; c < channels; c++) {
        roughness[c] = 0;
        peak[c] = most(magnitude(t->scans[c]), magnitude(t->scans[channels + c]));
    }
    for (size_t scan = 2; scan < scans; scan++) {
        const int16_t *now = t->scans + scan * channels, *last = now - channels, *before = last - channels;
#pragma omp simd
        for (size_t c = 0; c < channels; c++) {
            roughness[c] += least(magnitude(now[c] - 2 * last[c] + before[c]), ROUGHEST);
            peak[c] = most(peak[c], magnitude(now[c]));
        }
    }
    bool *clipped = t->clipped + ring_row(t, 0);
#pragma omp simd
    for (size_t c = 0; c < channels; c++) {
        t->roughness[c] += roughness[c];
        clipped[c] = peak[c] >= FULL_SCALE;
    }
}

/* At 100 frames a second, these taps have one zero at 50 Hz and one at 60 Hz. */
INLINE void remove_hum(sg_tracker *t, float *restrict change) {
    const float *a = t->changes + ring_row(t, 0), *b = t->changes + ring_row(t, 1);
    const float *y = t->changes + ring_row(t, 2), *z = t->changes + ring_row(t, 3);
#pragma omp simd
    for (size_t c = 0; c < t->channels; c++) {
        change[c] = OUTER_TAP * (a[c] + z[c]) + INNER_TAP * (b[c] + y[c]);
        t->lowest[c] = smaller(t->lowest[c], change[c]);
        t->highest[c] = larger(t->highest[c], change[c]);
    }
}

/* An empty mat has no force on it, so whatever builds up is an error of the offsets, and is moved into them. */
INLINE void await_press(sg_tracker *t, sg_contact *mat, size_t from, size_t to, const float *change) {
    mat->learnt += mat->learnt < MEMORY_FRAMES;
    const float gain = 1.0f / mat->learnt;
    int pressed = 0;
#pragma omp simd reduction(| : pressed)
    for (size_t c = from; c < to; c++) {
        float force = t->force[c] + change[c] - t->offset[c];
        pressed |= fabsf(force) > PRESSED * t->noise[c];
        t->offset[c] += LEAK * force * gain;
        t->force[c] = force - LEAK * force;
        t->slack[c] = 0;
    }
    if (pressed) *mat = (sg_contact){.pressed = true, .began = t->frame, .learnt = mat->learnt};
}

INLINE float frames_since_press(const sg_tracker *t, const sg_contact *mat) { return t->frame - mat->began + HUM_TAPS; }

/* How far the force may have strayed, in units of noise. Noise adds up as a random walk, an offset's error as a ramp. */
INLINE float drift_of(const sg_tracker *t, const sg_contact *mat) {
    const float frames = frames_since_press(t, mat);
    return DRIFTED * sqrtf(frames + frames * frames / mat->learnt) + LAGGING * frames;
}

/* What a contact leaves over teaches the offsets too, so they keep up in a crowd. More than drift is something else. */
INLINE void clear_leftovers(sg_tracker *t, const sg_contact *mat, size_t from, size_t to) {
    const float frames = frames_since_press(t, mat), drift = drift_of(t, mat);
    for (size_t c = from; c < to; c++) {
        if (fabsf(t->force[c]) < drift * t->noise[c]) t->offset[c] += t->force[c] / (mat->learnt + frames);
        t->force[c] = 0;
    }
}

INLINE bool is_step(const sg_tracker *t, const sg_contact *mat) {
    const int64_t frames = t->frame - mat->began;
    return frames >= SHORTEST_STEP_FRAMES && frames <= LONGEST_STEP_FRAMES && mat->most_sensors >= STEP_SENSORS;
}

/* Whether a step has ended by the newest frame: no sensor is loaded at its end, and none moved during it.
 * This looks past the hum filter, which would cost 30 ms. Hum is taken to be what all the sensors have in common. */
INLINE bool has_lifted(const sg_tracker *t, const sg_contact *mat, size_t from, size_t to) {
    const float *a = t->changes + ring_row(t, 0), *b = t->changes + ring_row(t, 1), *y = t->changes + ring_row(t, 2);
    const float carried_offset = 0.5f - 0.5f / t->scans_per_frame, drift = drift_of(t, mat);
    float hum = 0;
    for (size_t c = from; c < to; c++) hum += (t->carry[c] - carried_offset * t->offset[c]) / (to - from);
    const float flat = FLAT * mat->peak_load + 2 * UNEVEN_HUM * fabsf(hum);
    for (size_t c = from; c < to; c++) {
        float half_move = t->carry[c] - carried_offset * t->offset[c] - hum;
        float in_filter = (1 - OUTER_TAP) * a[c] + 0.5f * b[c] + OUTER_TAP * y[c] - 1.5f * t->offset[c];
        float force = (t->force[c] + in_filter + half_move) * t->sign[c];
        if (2 * fabsf(half_move) > flat + MOVING * t->noise[c]) return false;
        if (force > t->slack[c] + drift * t->noise[c]) return false;
    }
    return true;
}

/* A step ends at toe-off. Anything else ends once the mat has been empty and still for a few frames. */
INLINE void await_release(sg_tracker *t, sg_contact *mat, size_t from, size_t to, const float *change) {
    const float drift = drift_of(t, mat);
    const unsigned char *clipped = (unsigned char *)t->clipped + ring_row(t, 0);
    int busy = 0, sensors = 0;
    float load = 0;
#pragma omp simd reduction(| : busy) reduction(+ : sensors, load)
    for (size_t c = from; c < to; c++) {
        float move = change[c] - t->offset[c], force = (t->force[c] += move) * t->sign[c];
        t->slack[c] = larger(t->slack[c], clipped[c] ? INFINITY : HYSTERESIS * force);
        busy |= (fabsf(move) > MOVING * t->noise[c]) | (force > t->slack[c] + drift * t->noise[c]);
        sensors += force > PRESSED * t->noise[c];
        load += force > PRESSED * t->noise[c] ? force : 0;
    }
    mat->still = busy ? 0 : mat->still + 1;
    mat->peak_load = larger(mat->peak_load, load);
    mat->most_sensors = most(mat->most_sensors, sensors);
    if (mat->still >= STILL_FRAMES)
        clear_leftovers(t, mat, from, to);
    else if (is_step(t, mat) && load < UNLOADED * mat->peak_load && has_lifted(t, mat, from, to))
        mat->fading = FADING_FRAMES;
    else
        return;
    mat->pressed = false;
    mat->released = true;
}

/* A foot that lands meanwhile is noticed just after, and its contact reaches back to the toe-off. */
INLINE void let_fade(sg_tracker *t, sg_contact *mat, size_t from, size_t to, const float *change) {
    for (size_t c = from; c < to; c++) t->force[c] += change[c] - t->offset[c];
    if (--mat->fading == 0) clear_leftovers(t, mat, from, to);
}

INLINE void begin_survey(sg_tracker *t) {
    for (size_t c = 0; c < t->channels; c++) {
        t->total[c] = t->roughness[c] = 0;
        t->lowest[c] = INFINITY;
        t->highest[c] = -INFINITY;
    }
}

INLINE void take_frame(sg_tracker *t) {
    if (t->frame % t->survey_frames == 0) begin_survey(t);
    integrate_frame(t);
    inspect_frame(t);
    if (t->frame < HUM_TAPS) return;
    float change[t->channels];
    remove_hum(t, change);
    for (size_t m = 0, per_mat = t->channels / 2; m < 2; m++) {
        sg_contact *mat = &t->mats[m];
        if (mat->pressed)
            await_release(t, mat, m * per_mat, (m + 1) * per_mat, change);
        else if (mat->fading)
            let_fade(t, mat, m * per_mat, (m + 1) * per_mat, change);
        else if (mat->learnt)
            await_press(t, mat, m * per_mat, (m + 1) * per_mat, change);
    }
}

VECTORISED size_t sg_track(sg_tracker *t, const int16_t *counts, size_t scans) {
    size_t taken = 0;
    while (taken < scans) {
        size_t room = t->scans_per_frame - t->filled, part = scans - taken < room ? scans - taken : room;
        memcpy(t->scans + t->filled * t->channels, counts + taken * t->channels, part * t->channels * sizeof *counts);
        taken += part;
        t->filled = (t->filled + part) % t->scans_per_frame;
        if (t->filled) break;
        take_frame(t);
        t->frame++;
        if (t->frame % t->survey_frames == 0 || t->mats[0].released || t->mats[1].released) break;
    }
    return taken;
}
