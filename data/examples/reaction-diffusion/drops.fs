/*{
  "ISFVSN": "2",
  "DESCRIPTION": "The first chemical everywhere, with a slanted grid of drops of the second.",
  "X_OUTPUTS": [{"NAME": "out", "CHANNELS": 2}]
}*/

void main() {
  int x = (X_COLUMN + X_ROW / 60 * 27) % 80 - 40, y = X_ROW % 60 - 30;
  gl_FragColor = vec4(1.0, x * x + x * y + y * y < 20, 0.0, 1.0);
}
