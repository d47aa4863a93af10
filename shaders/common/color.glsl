// Luma, the sRGB curve, and powers that are safe on unclamped wires.
#pragma once

float luma(vec3 color) {
  return dot(color, vec3(0.2126, 0.7152, 0.0722));
}

vec3 to_linear(vec3 color) {
  vec3 curved = pow((max(color, 0.0) + 0.055) / 1.055, vec3(2.4));
  return mix(curved, color / 12.92, lessThanEqual(color, vec3(0.04045)));
}

vec3 to_srgb(vec3 light) {
  vec3 curved = 1.055 * pow(max(light, 1e-6), vec3(1.0 / 2.4)) - 0.055;
  return mix(curved, light * 12.92, lessThanEqual(light, vec3(0.0031308)));
}

vec3 signed_pow(vec3 color, vec3 power) {
  return sign(color) * pow(max(abs(color), 1e-30), power);
}
