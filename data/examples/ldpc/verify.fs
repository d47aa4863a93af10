/*{
  "ISFVSN": "2",
  "DESCRIPTION": "For each codeword, 1 if all of its checks hold.",
  "INPUTS": [{"NAME": "late", "TYPE": "image", "X_FORMAT": "float"}],
  "X_OUTPUTS": [{"NAME": "out", "CHANNELS": 1}],
  "X_SIZE": {"WIDTH": 1}
}*/

void main() {
  int check = 0;
  while (check < X_COLUMNS(late) && X_CELL(late, X_ROW, check).a == 0.0) check++;
  gl_FragColor = vec4(check == X_COLUMNS(late));
}
