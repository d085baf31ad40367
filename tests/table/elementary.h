/* The contract defines exp, log, sin, cos and pow by their code. This is that code in plain C, on
 * one value at a time, without the translator, the run-time compiler or a backend. */
#ifndef TESTS_TABLE_ELEMENTARY_H
#define TESTS_TABLE_ELEMENTARY_H

/* exp(x), log(x), sin(x), cos(x) and pow(x, y) */
struct elementary {
    double values[5];
};

struct elementary elementary_f32(float x, float y);
struct elementary elementary_f64(double x, double y);

#endif
