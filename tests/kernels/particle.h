#ifndef PARTICLE_H
#define PARTICLE_H

#include <stdint.h>

typedef enum {
    SOLID,
    LIQUID = 5
} Phase;

struct Particle {
    double mass;
    int16_t cell[3];
    Phase phase;
};

#endif
