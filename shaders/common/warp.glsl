// A unit that moves pixels. Where it shrinks the picture, it averages a grid of samples.
#pragma once
#include "edge.glsl"
#include "weighted.glsl"

// The place in the input, in pixels, that a place in the output shows.
vec2 source(vec2 xy);

vec4 draw() {
  vec2 middle = source(gl_FragCoord.xy);
  vec2 right = source(gl_FragCoord.xy + vec2(0.5, 0.0)) - source(gl_FragCoord.xy - vec2(0.5, 0.0));
  vec2 up = source(gl_FragCoord.xy + vec2(0.0, 0.5)) - source(gl_FragCoord.xy - vec2(0.0, 0.5));
  vec2 span = vec2(length(right), length(up));
  vec2 count = clamp(ceil(span - 0.1), 1.0, 32.0);
  float reach = max(max(span.x / count.x, span.y / count.y), 1e-4);
  vec4 sum = vec4(0.0);
  for (float y = 0.5; y < count.y; y++) {
    for (float x = 0.5; x < count.x; x++) {
      vec2 part = vec2(x, y) / count - 0.5;
      sum += sample_with_edge(middle + part.x * right + part.y * up, reach);
    }
  }
  return sum / (count.x * count.y);
}
