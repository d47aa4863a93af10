/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Removes specks and keeps edges: each channel takes the middle value of a square.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_REACH": "$radius"},
    {"NAME": "radius", "TYPE": "long", "DEFAULT": 1, "MIN": 0, "MAX": 8, "X_UNIT": "pixels",
     "DESCRIPTION": "The pixels on each side of the middle one."}
  ],
  "PASSES": [{"TARGET": "weighted", "X_FILTER": "nearest"}, {}]
}*/
#include "../common/weighted.glsl"

vec4 at(int x, int y) {
  return NEIGHBOR(weighted, x, y);
}

vec4 middle_of(vec4 a, vec4 b, vec4 c) {
  return max(min(a, b), min(max(a, b), c));
}

// With each row sorted, it is the middle of the greatest low, the middle middle and the least high.
vec4 median_of_nine() {
  vec4 low = vec4(-3e38), high = vec4(3e38), middles[3];
  for (int y = 0; y < 3; y++) {
    vec4 a = at(-1, y - 1), b = at(0, y - 1), c = at(1, y - 1);
    low = max(low, min(a, min(b, c)));
    high = min(high, max(a, max(b, c)));
    middles[y] = middle_of(a, b, c);
  }
  return middle_of(low, middle_of(middles[0], middles[1], middles[2]), high);
}

// Moves one end of a range that holds the median past the pivot, onto a value that is there.
void narrow(vec4 pivot, inout vec4 low, inout vec4 high) {
  vec4 below = low, above = high, surplus = vec4(0.0);
  for (int y = -radius; y <= radius; y++) {
    for (int x = -radius; x <= radius; x++) {
      vec4 value = at(x, y);
      bvec4 under = lessThanEqual(value, pivot);
      surplus += vec4(under) - 0.5;
      below = mix(below, max(below, value), under);
      above = mix(min(above, value), above, under);
    }
  }
  bvec4 is_lower = greaterThan(surplus, vec4(0.0));
  low = mix(above, low, is_lower);
  high = mix(high, below, is_lower);
}

vec4 draw() {
  if (radius == 1) return median_of_nine();
  vec4 low = at(0, 0), high = low;
  for (int y = -radius; y <= radius; y++) {
    for (int x = -radius; x <= radius; x++) {
      low = min(low, at(x, y));
      high = max(high, at(x, y));
    }
  }
  for (int i = 0; i < 48 && low != high; i++)
    narrow(0.5 * (low + high), low, high);
  return low;
}
