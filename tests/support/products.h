/* Trials of matmul in any storage, and by any of a GPU's methods. */
#ifndef TESTS_PRODUCTS_H
#define TESTS_PRODUCTS_H

#include "inputs.h"

enum { PANEL = 4096 };

/* A bit for each operand that is stored by columns. */
enum { TURN_A = 1, TURN_B = 2, TURN_BOTH = 3, TURN_C = 4, TURN_ALL = 7 };

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `item` is being declared */
#define FOR_EACH_TURN(item, last) for (int item = 0; (item) <= (last); (item)++)

lks_array laid_out(lks_array view, bool by_columns, enum layout layout);
struct trial stored(struct trial trial, int turns, enum layout layout);

/* With any turns, in one of the layouts that kernels take as they are. */
struct trial stored_anyhow(struct trial trial);

/* Every product underflows to -0, so a +0 from padding or from a partial sum shows in C. */
struct trial with_negative_zeros(struct trial trial);
struct trial with_special_floats(struct trial trial);

/* As `check`. In the "cuda" configuration it runs each method that suits the product, with tensor
 * cores and without. The second plans as for a GPU of that size. */
void check_each_method(struct trial trial);
void check_each_method_on(int multiprocessors, struct trial trial);

/* For a product that would take the serial reference too long. */
struct trial against_cpu(struct trial trial);

#endif
