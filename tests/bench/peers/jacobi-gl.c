/* Jacobi rounds as a ping-pong loop in GL, written by hand: two one-channel textures, a framebuffer
 * for each, and a viewport that leaves the edge alone. On llvmpipe, texture() beats texelFetch().
 */
#include "plate.h"

#include <epoxy/egl.h>
#include <epoxy/gl.h>

static void add_shader(GLuint program, GLenum stage, const char *text) {
  GLuint shader = glCreateShader(stage);
  glShaderSource(shader, 1, &text, NULL);
  glCompileShader(shader);
  glAttachShader(program, shader);
}

static void start_gl(int side) {
  EGLDeviceEXT device = NULL;
  EGLint count = 0;
  eglQueryDevicesEXT(1, &device, &count);
  EGLDisplay display = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, NULL);
  const EGLint wanted[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
  if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API) ||
      !eglMakeCurrent(display, NULL, NULL, eglCreateContext(display, NULL, NULL, wanted)))
    exit(1);
  GLuint program = glCreateProgram(), vertices = 0;
  add_shader(program, GL_VERTEX_SHADER,
             "#version 330\n"
             "void main() { gl_Position = vec4(ivec2(gl_VertexID & 1, gl_VertexID >> 1) * 4 - 1, "
             "0, 1); }");
  add_shader(
      program, GL_FRAGMENT_SHADER,
      "#version 330\nuniform sampler2D plate; uniform float cell; out float mean;\n"
      "float at(int x, int y) { return texture(plate, (gl_FragCoord.xy + vec2(x, y)) * cell).r; }\n"
      "void main() { mean = 0.25 * ((at(-1, 0) + at(1, 0)) + (at(0, -1) + at(0, 1))); }");
  glLinkProgram(program);
  glUseProgram(program);
  glUniform1f(glGetUniformLocation(program, "cell"), 1.0f / (float)side);
  glGenVertexArrays(1, &vertices);
  glBindVertexArray(vertices);
}

int main(int argc, char **argv) {
  Plate plate = plate_read(argc, argv);
  GLuint textures[2], framebuffers[2];
  start_gl(plate.side);
  glGenTextures(2, textures);
  glGenFramebuffers(2, framebuffers);
  for (int i = 0; i < 2; i++) {
    glBindTexture(GL_TEXTURE_2D, textures[i]);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R32F, plate.side, plate.side, 0, GL_RED, GL_FLOAT,
                 plate.cells);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffers[i]);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, textures[i], 0);
  }
  glViewport(1, 1, plate.side - 2, plate.side - 2);
  for (int round = 0; round < plate.rounds; round++) {
    glBindTexture(GL_TEXTURE_2D, textures[round % 2]);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffers[1 - round % 2]);
    glDrawArrays(GL_TRIANGLES, 0, 3);
  }
  glReadPixels(0, 0, plate.side, plate.side, GL_RED, GL_FLOAT, plate.cells);
  return plate_write(&plate, argv[4]) || glGetError() != GL_NO_ERROR;
}
