/* From a stored step to its film. A foot touches a quarter of the sensors, and these loops skip the rest. */
#include "kernel.h"

#include <math.h>
#include <string.h>

#include "simd.h"

enum {
    GROUP = 32, /* sensors whose blurs are held at a time */
    RUN = 64,   /* points of a frame whose sums fit the registers */
};

void sg_expand_step(const uint8_t *changes, const uint8_t *loaded, size_t frames, size_t sensors, float quantum,
                    float *force) {
    memset(force, 0, frames * sensors * sizeof *force);
    for (size_t sensor = 0; sensor < sensors; sensor++) {
        if (!loaded[sensor]) continue;
        int64_t quanta = 0;
        for (size_t frame = 0; frame < frames; frame++, changes += 2) {
            quanta += (int16_t)(changes[0] | changes[1] << 8);
            force[frame * sensors + sensor] = quanta > 0 ? quanta * quantum : 0;
        }
    }
}

/* The moment, in frames, by which a step has made this much of its impulse. */
INLINE double moment_of(const float *load, size_t frames, double impulse) {
    size_t frame = 0;
    for (; frame + 1 < frames && impulse > load[frame]; frame++) impulse -= load[frame];
    return frame + impulse / load[frame];
}

INLINE void average_between(const float *force, size_t frames, size_t sensors, double from, double to,
                            float *restrict mean) {
    memset(mean, 0, sensors * sizeof *mean);
    for (size_t frame = from > 0 ? from : 0; frame < frames && frame < to; frame++) {
        const float share = ((to < frame + 1 ? to : frame + 1) - (from > frame ? from : frame)) / (to - from);
        for (size_t sensor = 0; sensor < sensors; sensor++) mean[sensor] += share * force[frame * sensors + sensor];
    }
}

VECTORISED void sg_phases(const sg_step *steps, size_t count, size_t sensors, size_t phases, double left_out,
                          double margin, float *means, float *durations) {
    for (const sg_step *step = steps; step < steps + count; step++) {
        float load[step->frames];
        double impulse = 0;
        for (size_t frame = 0; frame < step->frames; frame++) {
            float sum = 1e-6f; /* so that a step with no force has a middle too */
#pragma omp simd reduction(+ : sum)
            for (size_t sensor = 0; sensor < sensors; sensor++) sum += step->force[frame * sensors + sensor];
            impulse += load[frame] = sum;
        }
        const double first = moment_of(load, step->frames, left_out * impulse);
        const double span = moment_of(load, step->frames, (1 - left_out) * impulse) - first;
        const double start = first - margin * span, length = (1 + 2 * margin) * span / phases;
        for (size_t phase = 0; phase < phases; phase++, means += sensors) {
            const double from = start + phase * length;
            average_between(step->force, step->frames, sensors, from, from + length, means);
        }
        *durations++ = phases * length;
    }
}

INLINE void find_peaks(const float *pressure, size_t phases, size_t sensors, float *restrict peaks) {
    memset(peaks, 0, sensors * sizeof *peaks);
    for (size_t phase = 0; phase < phases; phase++, pressure += sensors)
        for (size_t sensor = 0; sensor < sensors; sensor++)
            peaks[sensor] = pressure[sensor] > peaks[sensor] ? pressure[sensor] : peaks[sensor];
}

VECTORISED void sg_locate(const float *pressure, const float *sensors_mm, size_t steps, size_t phases, size_t sensors,
                          float *angles, float *restrict place_mm) {
    for (size_t step = 0; step < steps; step++, pressure += phases * sensors, place_mm += 2 * sensors) {
        float peaks[sensors], mass = 0, x = 0, y = 0, xy = 0, elongation = 0;
        find_peaks(pressure, phases, sensors, peaks);
#pragma omp simd reduction(+ : mass, x, y, xy, elongation)
        for (size_t sensor = 0; sensor < sensors; sensor++) {
            const float weight = sqrtf(peaks[sensor]) + 1e-9f;
            const float across = sensors_mm[2 * sensor], along = sensors_mm[2 * sensor + 1];
            mass += weight, x += weight * across, y += weight * along;
            xy += weight * across * along, elongation += weight * (along * along - across * across);
        }
        x /= mass, y /= mass;
        angles[step] = 0.5f * atan2f(2 * (xy / mass - x * y), elongation / mass - (y * y - x * x));
        const float cosine = cosf(angles[step]), sine = sinf(angles[step]);
        for (size_t sensor = 0; sensor < sensors; sensor++) {
            const float across = sensors_mm[2 * sensor] - x, along = sensors_mm[2 * sensor + 1] - y;
            place_mm[2 * sensor] = cosine * across - sine * along;
            place_mm[2 * sensor + 1] = sine * across + cosine * along;
        }
    }
}

/* It has a floor, to keep clear of denormal numbers, which are slow. */
INLINE float bell(float distance, float width) {
    const float exponent = -0.5f * distance * distance / (width * width);
    return expf(exponent > -20 ? exponent : -20);
}

/* The share of a sensor at (x, y) in each point of a frame. */
INLINE void spread_sensor(const sg_camera *camera, float x, float y, float *restrict blur) {
    float along[camera->along];
    for (size_t row = 0; row < camera->along; row++) along[row] = bell(y - camera->along_mm[row], camera->blur_mm);
    for (size_t column = 0; column < camera->across; column++) {
        const float across = camera->gain * bell(x - camera->across_mm[column], camera->blur_mm);
        for (size_t row = 0; row < camera->along; row++) *blur++ = across * along[row];
    }
}

/* The root of a sensor's pressure in each frame. */
INLINE void expose_sensor(const sg_camera *camera, const float *pressure, size_t sensors, const float *exposures,
                          float peak, float *restrict level) {
    memset(level, 0, camera->frames * sizeof *level);
    for (size_t phase = 0; phase < camera->phases; phase++, exposures += camera->frames) {
        const float now = pressure[phase * sensors];
        if (now != 0)
            for (size_t frame = 0; frame < camera->frames; frame++) level[frame] += now * exposures[frame];
    }
    level[camera->peak_frame] = peak;
    for (size_t frame = 0; frame < camera->frames; frame++) level[frame] = sqrtf(level[frame]);
}

INLINE void add_group(size_t held, size_t frames, size_t points, size_t padded, const float levels[][frames],
                      const float blurs[][padded], float *restrict film) {
    for (size_t frame = 0; frame < frames; frame++)
        for (size_t start = 0; start < points; start += RUN) {
            float sums[RUN] = {0};
            for (size_t sensor = 0; sensor < held; sensor++)
#pragma omp simd
                for (size_t n = 0; n < RUN; n++) sums[n] += levels[sensor][frame] * blurs[sensor][start + n];
            const size_t run = points - start < RUN ? points - start : RUN;
            for (size_t n = 0; n < run; n++) film[frame * points + start + n] += sums[n];
        }
}

VECTORISED void sg_film(const sg_camera *camera, const float *pressure, const float *place_mm, const float *exposures,
                        size_t steps, size_t sensors, float *film) {
    const size_t frames = camera->frames, points = camera->across * camera->along;
    const size_t padded = (points + RUN - 1) / RUN * RUN;
    float levels[GROUP][frames], blurs[GROUP][padded], peaks[sensors];
    memset(blurs, 0, sizeof blurs);
    for (size_t step = 0; step < steps; step++) {
        memset(film, 0, frames * points * sizeof *film);
        find_peaks(pressure, camera->phases, sensors, peaks);
        for (size_t sensor = 0, held = 0; sensor < sensors; sensor++) {
            if (peaks[sensor] > 0) {
                expose_sensor(camera, pressure + sensor, sensors, exposures, peaks[sensor], levels[held]);
                spread_sensor(camera, place_mm[2 * sensor], place_mm[2 * sensor + 1], blurs[held++]);
            }
            if (held == GROUP || sensor + 1 == sensors) {
                add_group(held, frames, points, padded, levels, blurs, film);
                held = 0;
            }
        }
        pressure += camera->phases * sensors, place_mm += 2 * sensors;
        exposures += camera->phases * frames, film += frames * points;
    }
}
