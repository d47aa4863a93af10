/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Applies a 1D or 3D lookup table, from a file-source that reads a .cube file.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "table", "TYPE": "image", "X_FILTER": "nearest",
     "DESCRIPTION": "The table. Without one, nothing changes."},
    {"NAME": "amount", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "How much of the effect to apply."}
  ]
}*/
#include "../common/math.glsl"

// The table is a list of triples, in rows from the top. Three come before the entries: (minus the
// dimensions, the size, 0), and the two ends of the domain. Anything else changes nothing.
vec3 entry(int index) {
  ivec2 size = ivec2(IMG_SIZE(table));
  int row = int((float(index) + 3.5) / float(size.x));
  return FETCH(table, ivec2(index + 3 - row * size.x, size.y - 1 - row)).rgb;
}

vec3 from_curves(ivec3 cell, vec3 part) {
  vec3 low = vec3(entry(cell.r).r, entry(cell.g).g, entry(cell.b).b);
  vec3 high = vec3(entry(cell.r + 1).r, entry(cell.g + 1).g, entry(cell.b + 1).b);
  return mix(low, high, part);
}

// Tetrahedral: it walks to the cell's far corner one axis at a time, the largest part first.
vec3 from_cube(ivec3 cell, vec3 part, int size) {
  ivec3 stride = ivec3(1, size, size * size);
  int near = cell.r + cell.g * stride.g + cell.b * stride.b;
  int far = near + stride.r + stride.g + stride.b;
  float most = max(part.r, max(part.g, part.b)), least = min(part.r, min(part.g, part.b));
  float middle = part.r + part.g + part.b - most - least;
  int first = most == part.r ? stride.r : most == part.g ? stride.g : stride.b;
  int last = least == part.b ? stride.b : least == part.g ? stride.g : stride.r;
  return (1.0 - most) * entry(near) + (most - middle) * entry(near + first) +
         (middle - least) * entry(far - last) + least * entry(far);
}

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  vec3 head = entry(-3);
  vec3 at = clamp((pixel.rgb - entry(-2)) / (entry(-1) - entry(-2)), 0.0, 1.0) * (head.y - 1.0);
  vec3 cell = min(floor(at), head.y - 2.0), color = pixel.rgb;
  if (head.x == -1.0) color = from_curves(ivec3(cell), at - cell);
  if (head.x == -3.0) color = from_cube(ivec3(cell), at - cell, int(head.y));
  gl_FragColor = vec4(mix(pixel.rgb, color, amount), pixel.a);
}
