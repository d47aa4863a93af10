/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Draws a shape with smooth edges, for a mask or a backdrop.",
  "INPUTS": [
    {"NAME": "shape", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 1, 2, 3],
     "LABELS": ["ellipse", "rectangle", "polygon", "star"], "DESCRIPTION": "What to draw."},
    {"NAME": "center", "TYPE": "point2D", "DEFAULT": [0.5, 0.5], "MIN": [-1, -1], "MAX": [2, 2],
     "DESCRIPTION": "Where it is."},
    {"NAME": "size", "TYPE": "point2D", "DEFAULT": [0.6, 0.6], "MIN": [0.001, 0.001],
     "MAX": [8, 8], "DESCRIPTION": "Its width and height, both as parts of the frame's height."},
    {"NAME": "angle", "TYPE": "float", "DEFAULT": 0, "MIN": -360, "MAX": 360,
     "DESCRIPTION": "Degrees to turn it."},
    {"NAME": "points", "TYPE": "long", "DEFAULT": 5, "MIN": 3, "MAX": 64,
     "DESCRIPTION": "The corners of a polygon, or the points of a star."},
    {"NAME": "roundness", "TYPE": "float", "DEFAULT": 0, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "Rounds a rectangle's corners."},
    {"NAME": "line_width", "TYPE": "float", "DEFAULT": 0, "MIN": 0, "MAX": 1024,
     "X_UNIT": "pixels", "DESCRIPTION": "Above 0, it is an outline of this width."},
    {"NAME": "feather", "TYPE": "float", "DEFAULT": 0, "MIN": 0, "MAX": 2000, "X_UNIT": "pixels",
     "DESCRIPTION": "The width of its soft edge."},
    {"NAME": "color", "TYPE": "color", "DEFAULT": [1, 1, 1, 1], "DESCRIPTION": "Its color."},
    {"NAME": "background", "TYPE": "color", "DEFAULT": [0, 0, 0, 0],
     "DESCRIPTION": "The color around it."}
  ]
}*/
#include "../common/alpha.glsl"
#include "../common/math.glsl"

// Each gives the pixels by which a point lies outside the shape.
float from_ellipse(vec2 at, vec2 radii) {
  vec2 unit = (abs(at) + 1e-4) / radii;
  return (length(unit) - 1.0) / length(normalize(unit) / radii);
}

float from_rectangle(vec2 at, vec2 radii) {
  float corner = roundness * min(radii.x, radii.y);
  vec2 beyond = abs(at) - radii + corner;
  return length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0) - corner;
}

// Only the side between the nearest point and the dip next to it matters.
float from_polygon(vec2 at, vec2 radii) {
  at.x = abs(at.x) + 1e-4;
  float wedge = 360.0 / float(points), bearing = degrees(atan(at.x / radii.x, at.y / radii.y));
  float nearest = wedge * floor(bearing / wedge + 0.5), way = bearing < nearest ? -1.0 : 1.0;
  float depth = shape == 3 ? 0.4 : direction(0.5 * wedge).x;
  vec2 tip = radii * direction(nearest).yx;
  vec2 side = depth * radii * direction(nearest + 0.5 * way * wedge).yx - tip, away = at - tip;
  float gap = distance(away, side * clamp(dot(away, side) / dot(side, side), 0.0, 1.0));
  return way * (side.x * away.y - side.y * away.x) > 0.0 ? gap : -gap;
}

void main() {
  vec2 at = turn(gl_FragCoord.xy - center * RENDERSIZE, direction(-angle));
  vec2 radii = 0.5 * size * RENDERSIZE.y;
  float outside = shape == 0 ? from_ellipse(at, radii)
                : shape == 1 ? from_rectangle(at, radii) : from_polygon(at, radii);
  if (line_width > 0.0) outside = abs(outside) - 0.5 * line_width;
  float cover = feather > 1.0 ? soft_step(-outside, feather) : clamp(0.5 - outside, 0.0, 1.0);
  gl_FragColor = crossfade(background, color, cover);
}
