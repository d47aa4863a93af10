// Paste a Shadertoy over this. Each iChannel that it
// reads becomes an input of the node.
void mainImage(out vec4 color, in vec2 position) {
  vec2 uv = position / iResolution.xy;
  color = vec4(uv, 0.5 + 0.5 * sin(iTime), 1.0);
}
