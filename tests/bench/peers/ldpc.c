/* Flooding sum-product decoding in plain C, on one core.
 * usage: ldpc EDGES LLRS BITS, all raw. An edge is two ints, its check and its bit, by check. */
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
  BITS = 576,
  EDGES = 1824,
  MOST_ROUNDS = 100,
  MOST_DEGREE = 7
};

static struct { int check, bit; } edges[EDGES];

static int end_of_check(int first) {
  int end = first;
  while (end < EDGES && edges[end].check == edges[first].check)
    end++;
  return end;
}

static int is_codeword(const float *totals) {
  for (int e = 0, parity = 0; e < EDGES; e++) {
    parity ^= totals[edges[e].bit] < 0;
    if (parity && (e + 1 == EDGES || edges[e + 1].check != edges[e].check))
      return 0;
  }
  return 1;
}

static void update_check(const float *totals, float *messages, int first, int end) {
  float halves[MOST_DEGREE] = {0}, before[MOST_DEGREE] = {0}, product = 1;
  int degree = 0;
  for (; degree < MOST_DEGREE && first + degree < end; degree++) {
    int e = first + degree;
    float odds = expf(fminf(fmaxf(totals[edges[e].bit] - messages[e], -30), 30));
    before[degree] = product;
    product *= halves[degree] = (odds - 1) / (odds + 1);
  }
  product = 0.9999999f;
  while (degree-- > 0) {
    float others = before[degree] * product;
    messages[first + degree] = logf((1 + others) / (1 - others));
    product *= halves[degree];
  }
}

static void decode(const float *llrs, unsigned char *bits) {
  float totals[BITS], messages[EDGES] = {0};
  memcpy(totals, llrs, sizeof totals);
  for (int round = 0; round < MOST_ROUNDS && !is_codeword(totals); round++) {
    for (int first = 0, end = 0; first < EDGES; first = end)
      update_check(totals, messages, first, end = end_of_check(first));
    memcpy(totals, llrs, sizeof totals);
    for (int e = 0; e < EDGES; e++)
      totals[edges[e].bit] += messages[e];
  }
  for (int i = 0; i < BITS; i++)
    bits[i] = totals[i] < 0;
}

int main(int argc, char **argv) {
  if (argc != 4)
    return 2;
  FILE *code = fopen(argv[1], "rb"), *in = fopen(argv[2], "rb"), *out = fopen(argv[3], "wb");
  if (!code || !in || !out || fread(edges, sizeof edges, 1, code) != 1)
    return 1;
  float llrs[BITS];
  unsigned char bits[BITS];
  while (fread(llrs, sizeof llrs, 1, in) == 1) {
    decode(llrs, bits);
    if (fwrite(bits, sizeof bits, 1, out) != 1)
      return 1;
  }
  return fclose(code) || fclose(in) || fclose(out);
}
