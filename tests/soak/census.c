/* Counts the GL objects that have been made and not deleted, and the heap that is in use, in a
 * memory file named gl-census that can be read through /proc. The linker puts these in place of
 * libepoxy's pointers to functions. */
#include <epoxy/gl.h>
#include <glib.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

static struct { int objects, heap_kibibytes; } * census;

__attribute__((constructor)) static void open_census(void) {
  int fd = memfd_create("gl-census", MFD_CLOEXEC);
  if (fd < 0 || ftruncate(fd, sizeof *census) != 0)
    g_error("there can be no census");
  census = mmap(NULL, sizeof *census, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
}

static GLuint weigh_heap(GLuint program) {
  struct mallinfo2 heap = mallinfo2();
  census->heap_kibibytes = (int)((heap.uordblks + heap.hblkhd) >> 10);
  return program;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the linker's names. */
#define COUNTING(type, name, ...)                                                                  \
  extern type (*__real_epoxy_gl##name)(__VA_ARGS__);                                               \
  static type count_##name(__VA_ARGS__);                                                           \
  type (*__wrap_epoxy_gl##name)(__VA_ARGS__) = count_##name;                                       \
  static type count_##name(__VA_ARGS__)

#define COUNT_MANY(kind)                                                                           \
  COUNTING(void, Gen##kind, GLsizei count, GLuint *names) {                                        \
    g_atomic_int_add(&census->objects, count);                                                     \
    __real_epoxy_glGen##kind(count, names);                                                        \
  }                                                                                                \
  COUNTING(void, Delete##kind, GLsizei count, const GLuint *names) {                               \
    for (GLsizei i = 0; i < count; i++)                                                            \
      g_atomic_int_add(&census->objects, -(names[i] != 0));                                        \
    __real_epoxy_glDelete##kind(count, names);                                                     \
  }

#define COUNT_ONE(type, make, then, arguments, delete, ...)                                        \
  COUNTING(type, make, __VA_ARGS__) {                                                              \
    g_atomic_int_inc(&census->objects);                                                            \
    return then(__real_epoxy_gl##make arguments);                                                  \
  }                                                                                                \
  COUNTING(void, delete, type name) {                                                              \
    g_atomic_int_add(&census->objects, -(name != 0));                                              \
    __real_epoxy_gl##delete (name);                                                                \
  }

COUNT_MANY(Textures)
COUNT_MANY(Framebuffers)
COUNT_MANY(Renderbuffers)
COUNT_MANY(Buffers)
COUNT_MANY(Samplers)
COUNT_MANY(Queries)
COUNT_MANY(VertexArrays)
COUNT_ONE(GLuint, CreateProgram, weigh_heap, (), DeleteProgram, void)
COUNT_ONE(GLuint, CreateShader, , (kind), DeleteShader, GLenum kind)
COUNT_ONE(GLsync, FenceSync, , (condition, flags), DeleteSync, GLenum condition, GLbitfield flags)
/* NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses) */
