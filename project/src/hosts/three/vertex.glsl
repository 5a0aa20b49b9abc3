#define attribute in
#define varying out
uniform mat4 modelMatrix; // From the object's space to the world.
uniform mat4 modelViewMatrix; // From the object's space to the camera's.
uniform mat4 projectionMatrix; // From the camera's space to clip space.
uniform mat3 normalMatrix; // Turns a normal from the object's space to the camera's.
in vec3 position; // The vertex, in the object's space.
in vec3 normal; // Its normal, in the object's space.
