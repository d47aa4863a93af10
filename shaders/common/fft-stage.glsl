/*{
  "ISFVSN": "2",
  "DESCRIPTION": "One round of Stockham's FFT down each column, for one factor of the length.",
  "INPUTS": [
    {"NAME": "x", "TYPE": "image", "X_FORMAT": "float"},
    {"NAME": "inverse", "TYPE": "bool", "DEFAULT": false,
     "DESCRIPTION": "Turn a spectrum back into its signal, dividing by the length."}
  ],
  "X_OUTPUTS": [{"NAME": "out", "CHANNELS": 2}, {"NAME": "done", "CHANNELS": 1}]
}*/

int radixOf(int n) {
  if (n % 4 == 0) return 4;
  for (int factor = 2; factor * factor <= n; factor++)
    if (n % factor == 0) return factor;
  return n;
}

// One channel reads as (v, v, v, 1) and two as (re, im, 0, 1).
vec2 complexAt(int row) {
  vec4 value = X_CELL(x, row, X_COLUMN);
  return vec2(value.r, value.g - value.b);
}

void main() {
  // The rounds so far have made transforms of `span` points, and this one joins `radix` of them.
  int n = X_ROWS(x), span = 1, radix = radixOf(n);
  for (int before = 0; before < X_ROUND; before++) {
    span *= radix;
    radix = radixOf(n / span);
  }
  int points = span * radix, frequency = X_ROW % points;
  int row = X_ROW / points * span + X_ROW % span, stride = n / radix, phase = 0;
  vec2 sum = vec2(0.0);
  for (int i = 0; i < radix; i++, row += stride) {
    // Drivers are accurate only for angles near zero.
    float angle = radians(360.0) * float(2 * phase > points ? phase - points : phase) / float(points);
    float c = cos(angle), s = inverse ? sin(angle) : -sin(angle);
    sum += mat2(c, s, -s, c) * complexAt(row);
    phase += frequency - (phase + frequency >= points ? points : 0);
  }
  gl_FragColor.rg = inverse ? sum / float(radix) : sum;
  done = vec4(points == n);
}
