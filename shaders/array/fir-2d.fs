/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Convolves each channel of a table with a centered kernel. Beyond the edge it reads zeros.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_FORMAT": "float",
     "X_REACH": "max($kernel.rows, $kernel.columns) / 2 + abs($WIDTH - $inputImage.width) + abs($HEIGHT - $inputImage.height)"},
    {"NAME": "kernel", "TYPE": "image", "X_FORMAT": "float",
     "DEFAULT": [[0.0625, 0.125, 0.0625], [0.125, 0.25, 0.125], [0.0625, 0.125, 0.0625]],
     "DESCRIPTION": "What a single 1 becomes."}
  ],
  "X_OUTPUTS": [{"NAME": "out", "CHANNELS": "inputImage"}]
}*/

void main() {
  int rows = X_ROWS(kernel), columns = X_COLUMNS(kernel);
  int row = X_ROW + (rows - 1) / 2, column = X_COLUMN + (columns - 1) / 2;
  vec4 sum = vec4(0.0);
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      sum += X_CELL(kernel, i, j).r * X_CELL(inputImage, row - i, column - j);
  gl_FragColor = sum;
}
