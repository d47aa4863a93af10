/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Puts the picture's corners at four points, in perspective.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "top_left", "TYPE": "point2D", "DEFAULT": [0, 1], "MIN": [-4, -4], "MAX": [5, 5],
     "DESCRIPTION": "Where the top left corner goes."},
    {"NAME": "top_right", "TYPE": "point2D", "DEFAULT": [1, 1], "MIN": [-4, -4], "MAX": [5, 5],
     "DESCRIPTION": "Where the top right corner goes."},
    {"NAME": "bottom_left", "TYPE": "point2D", "DEFAULT": [0, 0], "MIN": [-4, -4], "MAX": [5, 5],
     "DESCRIPTION": "Where the bottom left corner goes."},
    {"NAME": "bottom_right", "TYPE": "point2D", "DEFAULT": [1, 0], "MIN": [-4, -4], "MAX": [5, 5],
     "DESCRIPTION": "Where the bottom right corner goes."},
    {"NAME": "reverse", "TYPE": "bool", "DEFAULT": false,
     "DESCRIPTION": "Take the four points to the corners instead, which straightens a page or a screen."},
    {"NAME": "edge", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 1, 2, 3],
     "LABELS": ["transparent", "clamp", "repeat", "mirror"],
     "DESCRIPTION": "What lies beyond the picture's edges."}
  ],
  "PASSES": [{"TARGET": "weighted"}, {}]
}*/
#include "../common/warp.glsl"

// Three corners, as homogeneous points, are scaled so that they sum to the fourth.
mat3 from_square() {
  mat3 corners = mat3(vec3(bottom_right, 1.0), vec3(top_left, 1.0), vec3(bottom_left, 1.0));
  vec3 share = inverse(corners) * vec3(top_right, 1.0);
  vec3 origin = -share.z * corners[2];
  return mat3(share.x * corners[0] - origin, share.y * corners[1] - origin, origin);
}

vec2 source(vec2 xy) {
  mat3 pinned = from_square();
  vec3 at = (reverse ? pinned : inverse(pinned)) * vec3(xy / RENDERSIZE, 1.0);
  // Nothing shows beyond the horizon, or when the corners are in a line.
  return at.z > 1e-6 ? RENDERSIZE * at.xy / at.z : -RENDERSIZE;
}
