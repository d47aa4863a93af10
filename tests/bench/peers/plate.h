/* The arguments and files of the two Jacobi programs: SIDE ROUNDS IN OUT, of raw floats. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

typedef struct {
  int side, rounds;
  size_t count;
  float *cells;
} Plate;

static inline Plate plate_read(int argc, char **argv) {
  if (argc != 5)
    exit(2);
  Plate plate = {(int)strtol(argv[1], NULL, 10), (int)strtol(argv[2], NULL, 10)};
  plate.count = (size_t)plate.side * plate.side;
  plate.cells = malloc(plate.count * sizeof(float));
  FILE *file = fopen(argv[3], "rb");
  if (!file || fread(plate.cells, sizeof(float), plate.count, file) != plate.count || fclose(file))
    exit(1);
  return plate;
}

/* Frees it, and gives the exit status. */
static inline int plate_write(Plate *plate, const char *path) {
  FILE *file = fopen(path, "wb");
  if (!file || fwrite(plate->cells, sizeof(float), plate->count, file) != plate->count)
    exit(1);
  free(plate->cells);
  return fclose(file) != 0;
}
