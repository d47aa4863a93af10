/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Multiplies two matrices of one channel. A 1-D array is one column.",
  "INPUTS": [
    {"NAME": "a", "TYPE": "image", "X_FORMAT": "float", "DESCRIPTION": "The left matrix."},
    {"NAME": "b", "TYPE": "image", "X_FORMAT": "float", "DESCRIPTION": "The right matrix."}
  ],
  "X_OUTPUTS": [{"NAME": "out", "CHANNELS": 1}],
  "X_REQUIRES": {"$a.columns == $b.rows": "a must have as many columns as b has rows"},
  "X_SIZE": {"WIDTH": "$b.columns", "HEIGHT": "$a.rows"}
}*/

void main() {
  int row = X_ROW, column = X_COLUMN;
  float sum = 0.0;
  for (int k = 0; k < X_COLUMNS(a); k++) sum += X_CELL(a, row, k).r * X_CELL(b, k, column).r;
  gl_FragColor = vec4(sum);
}
