/* Jacobi rounds in plain C, on one core. */
#include "plate.h"

static void relax(const float *restrict from, float *restrict to, size_t side) {
  for (size_t y = 1; y < side - 1; y++)
    for (size_t i = y * side + 1; i < (y + 1) * side - 1; i++)
      to[i] = 0.25f * ((from[i - 1] + from[i + 1]) + (from[i - side] + from[i + side]));
}

int main(int argc, char **argv) {
  Plate plate = plate_read(argc, argv), other = plate_read(argc, argv);
  for (int round = 0; round < plate.rounds; round++) {
    float *next = other.cells;
    relax(plate.cells, next, plate.side);
    other.cells = plate.cells;
    plate.cells = next;
  }
  free(other.cells);
  return plate_write(&plate, argv[4]);
}
