/* Strides and totals. A probe that changed a width and not its pitch would have rows overlap, which
 * no program asks for. The captured values tell which follow which. */
#ifndef KLTUNE_PROBE_RELATIONS_H
#define KLTUNE_PROBE_RELATIONS_H

#include "probe/subject.h"

/* Gives the knobs their formulas. Some are coincidences, which the caller removes. */
void find_relations(subject *s);

/* The largest of its formulas, of which it has some. */
double formula_value(const knob *k, const double *values);

/* Sets one value. Those that follow it keep their distance from their formulas. */
void turn_knob(const subject *s, double *values, size_t index, double value);

#endif
