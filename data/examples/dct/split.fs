/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Turns a picture into Y, Cb and Cr, and repeats its edges to fill whole blocks.",
  "INPUTS": [{"NAME": "picture", "TYPE": "image"}],
  "X_SIZE": {"WIDTH": "8 * ceil($WIDTH / 8)", "HEIGHT": "8 * ceil($HEIGHT / 8)"},
  "X_OUTPUTS": [{"NAME": "out", "CHANNELS": 3}]
}*/
#include "ycbcr.glsl"

void main() {
  int row = min(X_ROW, X_ROWS(picture) - 1), column = min(X_COLUMN, X_COLUMNS(picture) - 1);
  gl_FragColor = vec4(to_ycbcr(X_CELL(picture, row, column).rgb), 1.0);
}
