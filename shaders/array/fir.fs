/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Filters a signal, or each column of a table, with a finite impulse response. Each frame continues the one before.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_FORMAT": "float"},
    {"NAME": "taps", "TYPE": "image", "X_FORMAT": "float", "DEFAULT": [0.25, 0.5, 0.25],
     "DESCRIPTION": "The weights of this sample, the one before it, and so on."}
  ],
  "X_OUTPUTS": [{"NAME": "out", "CHANNELS": "inputImage"}],
  "PASSES": [
    {"TARGET": "fours", "FLOAT": true, "WIDTH": 1024, "HEIGHT": "ceil($taps.length / 4096)"},
    {"TARGET": "tails", "PERSISTENT": true, "FLOAT": true, "WIDTH": 1024,
     "HEIGHT": "ceil(2 * $taps.length * $inputImage.columns / 1024)"},
    {}
  ]
}*/
#include "../common/list.glsl"

// Two lists in turns: the rows before this frame, and those before the next, the newest first.
const int BEFORE = 0, AFTER = 1;

vec4 tail(int which, int age, int column) {
  return LIST_AT(tails, 2 * (age * X_COLUMNS(inputImage) + column) + which);
}

vec4 remember() {
  int rows = X_ROWS(inputImage), columns = X_COLUMNS(inputImage);
  int age = LIST_PLACE / 2 / columns, column = LIST_PLACE / 2 % columns;
  if (LIST_PLACE % 2 == BEFORE)
    return tail(AFTER, age, column);
  return age < rows ? X_CELL(inputImage, rows - 1 - age, column) : tail(AFTER, age - rows, column);
}

vec4 convolve(int row, int column) {
  vec4 sum = vec4(0.0);
  int count = X_LENGTH(taps), within = min(count, row + 1);
  int k = 0;
  for (; k + 4 <= within; k += 4)
    sum += mat4(X_CELL(inputImage, row - k, column), X_CELL(inputImage, row - k - 1, column),
                X_CELL(inputImage, row - k - 2, column), X_CELL(inputImage, row - k - 3, column)) *
           LIST_AT(fours, k >> 2);
  for (; k < count; k++)
    sum += LIST_AT(fours, k >> 2)[k & 3] *
           (k < within ? X_CELL(inputImage, row - k, column) : tail(BEFORE, k - within, column));
  return sum;
}

void main() {
  int k = 4 * LIST_PLACE;
  if (PASSINDEX == 0)
    gl_FragColor = vec4(X_AT(taps, k).r, X_AT(taps, k + 1).r, X_AT(taps, k + 2).r, X_AT(taps, k + 3).r);
  else if (PASSINDEX == 1)
    gl_FragColor = remember();
  else
    gl_FragColor = convolve(X_ROW, X_COLUMN);
}
