// A Gaussian blur whose cost does not grow with `sigma`. The picture is narrowed with a spline into
// `rows`, blurred and shrunk into `columns` and `bell` with the variance that the splines leave,
// and enlarged with a spline again. Those targets have a margin in which the picture's edge pixels
// stand alone, so that clamping them is clamping the picture. The target `cell` is never drawn: its
// width is the factor, exactly as the size formulas rounded it.
//
// The two passes that touch every pixel have no loop, so that the planner can share their reads.
#pragma once
#include "alpha.glsl"

// What is to be blurred, given a pixel of inputImage.
vec4 prepare(vec4 pixel);
// The unit's result, for which it calls blurred().
vec4 finish();

const float MARGIN = 2.0;
// Widens the quadratic B-spline a little, which then lets less through that would alias.
const float SKIRT = 0.02;

float factor = IMG_SIZE(cell).x;
float narrowing = min(factor, 4.0);

float spline(float x) {
  return x < 0.5 ? 0.75 - x * x - 2.0 * SKIRT : x < 1.5 ? 0.5 * (1.5 - x) * (1.5 - x) + SKIRT : 0.0;
}

float spline_variance(float width) {
  return width > 1.0 ? (0.25 + 2.0 * SKIRT) * width * width : 0.0;
}

// Without narrowing, one pixel stands for all twelve.
vec4 pixel_beside(float x) {
  vec2 shift = vec2((narrowing > 1.0 ? x : 0.0) - MARGIN * narrowing, 0.0);
  return prepare(IMG_PIXEL(inputImage, gl_FragCoord.xy * vec2(narrowing, 1.0) + shift));
}

vec4 pixels_beside(float x) {
  float width = max(narrowing, 2.0);
  return spline(x / width) / width * (pixel_beside(-x) + pixel_beside(x));
}

vec4 narrow() {
  return pixels_beside(0.5) + pixels_beside(1.5) + pixels_beside(2.5) + pixels_beside(3.5) +
         pixels_beside(4.5) + pixels_beside(5.5);
}

// What the pass before this one gave, at a place along the axis that this one blurs.
vec4 previous(float at) {
  if (PASSINDEX == 2)
    return IMG_PIXEL(rows, vec2(gl_FragCoord.x, at));
  else
    return IMG_PIXEL(columns, vec2(at, gl_FragCoord.y));
}

// `middle` is on the center of a pixel if `stride` is odd, and otherwise between two.
vec4 blur_axis(float middle, float stride, float variance) {
  float first = int(stride) % 2 == 1 ? 0.0 : 0.5, total = 0.0;
  float falloff = -0.5 / max(variance, 0.01);
  int pair = 0, pairs = int(3.0 * sqrt(max(variance, 0.0)) + 1.7 - first);
  vec4 sum = vec4(0.0);
  do {
    float away = first + float(pair), weight = away == 0.0 ? 0.5 : exp(falloff * away * away);
    sum += weight * (previous(middle - away) + previous(middle + away));
    total += 2.0 * weight;
  } while (++pair < pairs);
  return sum / total;
}

vec4 blur_down() {
  float variance = sigma * sigma - spline_variance(factor);
  return blur_axis((gl_FragCoord.y - MARGIN) * factor, factor, variance);
}

vec4 blur_across() {
  float stride = floor(factor / narrowing + 0.5);
  float variance = sigma * sigma - spline_variance(factor) - spline_variance(narrowing);
  float middle = (gl_FragCoord.x - MARGIN) * stride + MARGIN;
  return blur_axis(middle, stride, variance / (narrowing * narrowing));
}

#define IN_BELL(shift) \
  ((gl_FragCoord.xy - shift) * IMG_SIZE(inputImage) / RENDERSIZE / factor + MARGIN)

// Where the pixel is on the center of a cell, as without shrinking, that cell stands for all nine.
vec4 cell_near(vec2 shift, float x, float y) {
  bool centered = factor == 1.0 && shift == floor(shift) && IMG_SIZE(inputImage) == RENDERSIZE;
  return IMG_PIXEL(bell, floor(IN_BELL(shift)) + 0.5 + (centered ? vec2(0.0) : vec2(x, y)));
}

// Of three cells in a row, at a place from 0 to 1 across the middle one.
vec3 cell_weights(float at) {
  vec2 ends = vec2(1.0 - at, at);
  ends = factor > 1.0 ? 0.5 * ends * ends + SKIRT : max(ends - 0.5, 0.0);
  return vec3(ends.x, 1.0 - ends.x - ends.y, ends.y);
}

vec4 cell_column(vec2 shift, float x, vec3 weights) {
  return mat3x4(cell_near(shift, x, -1.0), cell_near(shift, x, 0.0),
                cell_near(shift, x, 1.0)) * weights;
}

// The blurred picture, moved by `shift` pixels.
vec4 blurred(vec2 shift) {
  vec2 within = fract(IN_BELL(shift));
  vec3 up = cell_weights(within.y);
  return mat3x4(cell_column(shift, -1.0, up), cell_column(shift, 0.0, up),
                cell_column(shift, 1.0, up)) * cell_weights(within.x);
}

void main() {
  if (PASSINDEX == 1)
    gl_FragColor = narrow();
  else if (PASSINDEX == 2)
    gl_FragColor = blur_down();
  else if (PASSINDEX == 3)
    gl_FragColor = blur_across();
  else if (PASSINDEX == 4)
    gl_FragColor = finish();
}
