/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Filters a signal, or each column of a table, with a recursive section of the second order. Each frame continues the one before.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_FORMAT": "float"},
    {"NAME": "b0", "TYPE": "float", "DEFAULT": 1, "MIN": -1000, "MAX": 1000,
     "DESCRIPTION": "The weight of this input."},
    {"NAME": "b1", "TYPE": "float", "DEFAULT": 0, "MIN": -1000, "MAX": 1000,
     "DESCRIPTION": "The weight of the input before."},
    {"NAME": "b2", "TYPE": "float", "DEFAULT": 0, "MIN": -1000, "MAX": 1000,
     "DESCRIPTION": "The weight of the input before that."},
    {"NAME": "a1", "TYPE": "float", "DEFAULT": 0, "MIN": -2, "MAX": 2,
     "DESCRIPTION": "The weight of the output before, which is subtracted."},
    {"NAME": "a2", "TYPE": "float", "DEFAULT": 0, "MIN": -1, "MAX": 1,
     "DESCRIPTION": "The same for the output before that."}
  ],
  "X_OUTPUTS": [{"NAME": "out", "CHANNELS": "inputImage"}],
  "PASSES": [
    {"TARGET": "runs", "FLOAT": true, "WIDTH": 1024,
     "HEIGHT": "ceil(ceil($inputImage.rows / 16) * $inputImage.columns / 512)"},
    {"TARGET": "groups", "FLOAT": true, "WIDTH": 1024,
     "HEIGHT": "ceil(ceil($inputImage.rows / 1024) * $inputImage.columns / 512)"},
    {"TARGET": "spans", "FLOAT": true, "WIDTH": 1024,
     "HEIGHT": "ceil(ceil($inputImage.rows / 65536) * $inputImage.columns / 512)"},
    {"TARGET": "edges", "PERSISTENT": true, "FLOAT": true, "WIDTH": 1024,
     "HEIGHT": "ceil(2 * $inputImage.columns / 512)"},
    {"TARGET": "starts", "FLOAT": true, "WIDTH": 1024,
     "HEIGHT": "ceil(ceil($inputImage.rows / 16) * $inputImage.columns / 512)"},
    {}
  ]
}*/
// The filter is linear, so its state after some rows is the state before them, left to decay, plus
// what those rows alone would leave. The first passes find that for runs of 16 rows, groups of 64
// runs and spans of 64 groups. A few such steps then lead to the start of any run.
#include "../common/list.glsl"

const int RUN = 16, FAN = 64;

// A step multiplies the state by [[center, spread], [1, center]], whose eigenvalues are the poles.
// Unlike the usual pair of past outputs, this form stays accurate when they are close together.
struct State {
  vec4 u, v;
};

float center() {
  return -0.5 * a1;
}

// The same as center() * center() - a2, without its cancellation.
float spread() {
  float gap = 1.0 - abs(center());
  return gap * gap + ((abs(a1) - 1.0) - a2);
}

// A power of that matrix is [[x, y * spread], [y, x]]. This one is for 2 ^ doublings rows.
vec2 decay(int doublings) {
  vec2 power = vec2(center(), 1.0);
  for (int i = 0; i < doublings; i++)
    power = vec2(power.x * power.x + spread() * power.y * power.y, 2.0 * power.x * power.y);
  return power;
}

State advance(State state, vec2 power, State added) {
  return State(power.x * state.u + power.y * spread() * state.v + added.u,
               power.y * state.u + power.x * state.v + added.v);
}

State stored(sampler2D list, int item, int column) {
  int place = 2 * (item * X_COLUMNS(inputImage) + column);
  return State(LIST_AT(list, place), LIST_AT(list, place + 1));
}

State through_rows(State state, int first, int end, int column) {
  for (int row = first; row < end; row++)
    state = advance(state, decay(0), State(X_CELL(inputImage, row, column), vec4(0.0)));
  return state;
}

State through(State state, sampler2D list, int doublings, int first, int end, int column) {
  vec2 power = decay(doublings);
  for (int item = first; item < end; item++)
    state = advance(state, power, stored(list, item, column));
  return state;
}

// From the top of the frame to the start of a run.
State reach(State state, int run, int column) {
  int group = run / FAN, span = group / FAN;
  state = through(state, spans, 16, 0, span, column);
  state = through(state, groups, 10, span * FAN, group, column);
  return through(state, runs, 4, group * FAN, run, column);
}

// Item 0 of `edges` is the state at the top of this frame, and item 1 that at its bottom.
State carry(int item, int column) {
  State top = stored(edges, 1, column);
  int rows = item * X_ROWS(inputImage), run = rows / RUN;
  return through_rows(reach(top, run, column), run * RUN, rows, column);
}

State work_out(int item, int column) {
  const State rest = State(vec4(0.0), vec4(0.0));
  int run_count = X_ROWS(inputImage) / RUN;
  if (PASSINDEX == 0)
    return item < run_count ? through_rows(rest, item * RUN, (item + 1) * RUN, column) : rest;
  else if (PASSINDEX == 1)
    return through(rest, runs, 4, item * FAN, min((item + 1) * FAN, run_count), column);
  else if (PASSINDEX == 2)
    return through(rest, groups, 10, item * FAN, min((item + 1) * FAN, run_count / FAN), column);
  else if (PASSINDEX == 3)
    return item < 2 ? carry(item, column) : rest;
  else
    return reach(stored(edges, 0, column), min(item, run_count), column);
}

void main() {
  if (PASSINDEX < 5) {
    int columns = X_COLUMNS(inputImage);
    State state = work_out(LIST_PLACE / 2 / columns, LIST_PLACE / 2 % columns);
    gl_FragColor = LIST_PLACE % 2 == 0 ? state.u : state.v;
  } else {
    int run = X_ROW / RUN;
    State state = through_rows(stored(starts, run, X_COLUMN), run * RUN, X_ROW, X_COLUMN);
    float near = b1 - b0 * a1, far = b2 - b0 * a2 + center() * near;
    gl_FragColor = b0 * X_CELL(inputImage, X_ROW, X_COLUMN) + near * state.u + far * state.v;
  }
}
