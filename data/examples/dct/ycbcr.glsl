// JPEG's luma and color differences, which here all run from -128 to 127.
const vec3 LUMA = vec3(0.299, 0.587, 0.114);

vec3 to_ycbcr(vec3 rgb) {
  float luma = dot(rgb, LUMA);
  return 255.0 * vec3(luma, 0.5 * (rgb.br - luma) / (1.0 - LUMA.br)) - vec3(128.0, 0.0, 0.0);
}

vec3 to_rgb(vec3 ycbcr) {
  float luma = ycbcr.x + 128.0;
  vec2 blue_red = luma + 2.0 * ycbcr.yz * (1.0 - LUMA.br);
  return vec3(blue_red.y, (luma - dot(blue_red, LUMA.br)) / LUMA.g, blue_red.x) / 255.0;
}
