// Directions, soft edges and whole pixels.
#pragma once

const float TURN = 6.28318530718;

vec2 direction(float angle_in_degrees) {
  return vec2(cos(radians(angle_in_degrees)), sin(radians(angle_in_degrees)));
}

// Turns a point counterclockwise, by the angle of a unit vector.
vec2 turn(vec2 point, vec2 by) {
  return vec2(point.x * by.x - point.y * by.y, point.x * by.y + point.y * by.x);
}

// Rises smoothly from 0 to 1 over a width around x = 0. Without width it is a step, and 1 at 0.
float soft_step(float x, float width) {
  return width > 0.0 ? smoothstep(-0.5, 0.5, x / width) : step(0.0, x);
}

// From 0 to 1 across the picture, corner to corner, along a direction.
float progress_along(vec2 way) {
  return 0.5 + dot(gl_FragCoord.xy - 0.5 * RENDERSIZE, way) / dot(RENDERSIZE, abs(way));
}

// The pixel at whole coordinates, or the nearest one at the edge.
#define FETCH(image, xy) texelFetch(image, clamp(xy, ivec2(0), ivec2(IMG_SIZE(image)) - 1), 0)
#define HERE ivec2(gl_FragCoord.xy)
// The pixel at a whole offset from this one. With X_FILTER nearest it costs less than FETCH.
#define NEIGHBOR(image, x, y) IMG_NORM_PIXEL(image, isf_FragNormCoord + vec2(x, y) / RENDERSIZE)
