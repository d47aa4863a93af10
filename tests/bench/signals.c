/* The FIR filter and the migration as one would first write them in C, for the benchmark.
 *
 * usage: signals fir SIGNAL TAPS OUT | signals migrate TRACES GEOMETRY OUT
 * The files are raw floats. A trace has 256 samples of 4 ms, and its geometry is two x. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  SAMPLES = 256,
  COLUMNS = 64,
};

typedef struct {
  float *at;
  size_t count;
} Floats;

static Floats new_floats(size_t count) {
  Floats floats = {calloc(count + 1, sizeof(float)), count};
  if (!floats.at)
    exit(1);
  return floats;
}

static Floats load(const char *path) {
  FILE *file = fopen(path, "rb");
  if (!file || fseek(file, 0, SEEK_END) != 0)
    exit(1);
  Floats floats = new_floats((size_t)ftell(file) / sizeof(float));
  rewind(file);
  if (fread(floats.at, sizeof(float), floats.count, file) != floats.count)
    exit(1);
  fclose(file);
  return floats;
}

static Floats filter(Floats signal, Floats taps) {
  Floats out = new_floats(signal.count);
  for (size_t n = 0; n < signal.count; n++) {
    float sum = 0;
    for (size_t k = 0; k < taps.count && k <= n; k++)
      sum += taps.at[k] * signal.at[n - k];
    out.at[n] = sum;
  }
  return out;
}

static Floats migrate(Floats traces, Floats geometry) {
  Floats image = new_floats((size_t)SAMPLES * COLUMNS);
  size_t count = geometry.count / 2;
  for (size_t t = 0; t < count; t++) {
    const float *trace = traces.at + t * SAMPLES;
    for (int row = 0; row < SAMPLES; row++)
      for (int column = 0; column < COLUMNS; column++) {
        float half = 0.002f * (float)row, x = 12.5f * (float)column;
        float down = (x - geometry.at[2 * t]) / 2000, up = (x - geometry.at[2 * t + 1]) / 2000;
        float at = (sqrtf(half * half + down * down) + sqrtf(half * half + up * up)) / 0.004f;
        int i = (int)at;
        if (i < SAMPLES - 1)
          image.at[row * COLUMNS + column] +=
              trace[i] + (at - (float)i) * (trace[i + 1] - trace[i]);
      }
  }
  for (size_t i = 0; i < image.count; i++)
    image.at[i] /= (float)count;
  return image;
}

int main(int argc, char **argv) {
  if (argc != 5)
    return 2;
  Floats first = load(argv[2]), second = load(argv[3]);
  Floats out = strcmp(argv[1], "fir") == 0 ? filter(first, second) : migrate(first, second);
  FILE *file = fopen(argv[4], "wb");
  int written = file && fwrite(out.at, sizeof(float), out.count, file) == out.count;
  free(first.at);
  free(second.at);
  free(out.at);
  return !(file && fclose(file) == 0 && written);
}
