precision highp float; precision highp int; precision highp sampler2D; precision highp samplerCube;
precision highp sampler3D; precision highp sampler2DArray; precision highp sampler2DShadow;
#define texture2D texture
#define textureCube texture
#define texture2DProj textureProj
#define texture2DLodEXT textureLod
#define textureCubeLodEXT textureLod
#define texture2DGradEXT textureGrad
#define textureCubeGradEXT textureGrad
uniform mat4 viewMatrix; // From the world to the camera's space.
uniform vec3 cameraPosition; // The camera, in the world.
uniform bool isOrthographic; // Whether the camera is orthographic.
