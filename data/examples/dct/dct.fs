/*{
  "ISFVSN": "2",
  "DESCRIPTION": "The orthonormal cosine transform of each 8x8 block: along its rows, then its columns.",
  "INPUTS": [
    {"NAME": "blocks", "TYPE": "image", "X_FORMAT": "float"},
    {"NAME": "inverted", "TYPE": "bool", "DEFAULT": false, "DESCRIPTION": "Go back to samples."}
  ],
  "X_OUTPUTS": [{"NAME": "out", "CHANNELS": 3}],
  "PASSES": [{"TARGET": "halfway", "FLOAT": true}, {}]
}*/

// What item `from` of a row or a column gives to item `to`.
float share(int from, int to) {
  int place = inverted ? to : from, frequency = inverted ? from : to;
  return frequency == 0 ? sqrt(0.125) : 0.5 * cos(radians(11.25 * float((2 * place + 1) * frequency % 32)));
}

void main() {
  int down = X_ROW % 8, across = X_COLUMN % 8;
  vec4 sum = vec4(0.0);
  for (int i = 0; i < 8; i++)
    if (PASSINDEX == 0)
      sum += share(i, across) * X_CELL(blocks, X_ROW, X_COLUMN - across + i);
    else
      sum += share(i, down) * X_CELL(halfway, X_ROW - down + i, X_COLUMN);
  gl_FragColor = sum;
}
