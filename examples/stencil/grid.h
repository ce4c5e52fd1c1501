#ifndef GRID_H
#define GRID_H

/* A field of nx x ny x nz cells, surrounded by `ghost` layers. */
typedef struct Grid {
    int nx, ny, nz;
    int ghost;
    int row_stride, plane_stride;
} Grid;

#endif
