// OpenGL's functions.
//
// GLEW keeps them in variables of the whole process, which a program that calls the library may have filled
// for its own context. So on Linux only the window uses GLEW, and all else calls the vendor-neutral
// libOpenGL.
#pragma once

#ifdef POLYGLOW_GLEW
#include <GL/glew.h>
#else
#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>
#endif
