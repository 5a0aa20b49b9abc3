// Each chunk of three.js that Reglow has starts at a line that names it. The names and meanings are those of three.js.
//// common
#define PI 3.141592653589793
#define PI2 6.283185307179586
#define PI_HALF 1.5707963267948966
#define RECIPROCAL_PI 0.3183098861837907
#define RECIPROCAL_PI2 0.15915494309189535
#define EPSILON 1e-6
#ifndef saturate
#define saturate(value) clamp(value, 0.0, 1.0)
#endif
#define whiteComplement(value) (1.0 - saturate(value))
float pow2(float x) { return x * x; }
vec3 pow2(vec3 x) { return x * x; }
float pow3(float x) { return pow2(x) * x; }
float pow4(float x) { return pow2(pow2(x)); }
float max3(vec3 v) { return max(v.x, max(v.y, v.z)); }
float average(vec3 v) { return (v.x + v.y + v.z) / 3.0; }
float rand(vec2 at) { return fract(43758.5453 * sin(mod(dot(at, vec2(12.9898, 78.233)), PI))); }
vec3 transformDirection(vec3 direction, mat4 m) { return normalize(mat3(m) * direction); }
vec3 inverseTransformDirection(vec3 direction, mat4 m) { return normalize(direction * mat3(m)); }
vec3 transformDirectionByInverseViewMatrix(vec3 direction, mat4 m) { return inverseTransformDirection(direction, m); }
vec3 transformNormalByInverseViewMatrix(vec3 n, mat4 m) { return inverseTransformDirection(n, m); }
vec3 BRDF_Lambert(vec3 albedo) { return albedo / PI; }
vec3 F_Schlick(vec3 f0, float f90, float cosine) { return mix(f0, vec3(f90), pow(saturate(1.0 - cosine), 5.0)); }
float F_Schlick(float f0, float f90, float cosine) { return F_Schlick(vec3(f0), f90, cosine).x; }
bool isPerspectiveMatrix(mat4 m) { return m[2].w == -1.0; }
vec2 equirectUv(vec3 d) { return 0.5 + vec2(atan(d.z, d.x) / PI2, asin(clamp(d.y, -1.0, 1.0)) / PI); }
//// packing
vec3 packNormalToRGB(vec3 n) { return 0.5 + 0.5 * normalize(n); }
vec3 unpackRGBToNormal(vec3 rgb) { return rgb * 2.0 - 1.0; }
// The first three channels hold a depth's digits in base 256, and alpha holds what is left.
vec4 packDepthToRGBA(float depth) {
    vec4 shifted = fract(max(depth, 0.0) * exp2(vec4(0, 8, 16, 24)));
    return depth >= 1.0 ? vec4(1) : vec4(floor(256.0 * shifted.rgb) / 255.0, shifted.a);
}
float unpackRGBAToDepth(vec4 digits) { return dot(digits * vec4(255, 255, 255, 1), exp2(-vec4(8, 16, 24, 24))); }
float viewZToOrthographicDepth(float z, float near, float far) { return (-z - near) / (far - near); }
float orthographicDepthToViewZ(float depth, float near, float far) { return -mix(near, far, depth); }
float viewZToPerspectiveDepth(float z, float near, float far) { return far / (far - near) * (1.0 + near / z); }
float perspectiveDepthToViewZ(float depth, float near, float far) { return -near * far / mix(far, near, depth); }
//// uv_pars_vertex uv_pars_fragment
varying vec2 vUv;
//// uv_vertex
vUv = uv;
//// normal_pars_vertex normal_pars_fragment
varying vec3 vNormal;
//// beginnormal_vertex
vec3 objectNormal = normal;
//// defaultnormal_vertex
vec3 transformedNormal = normalMatrix * objectNormal;
//// normal_vertex
vNormal = normalize(transformedNormal);
//// begin_vertex
vec3 transformed = position;
//// project_vertex
vec4 mvPosition = modelViewMatrix * vec4(transformed, 1.0);
gl_Position = projectionMatrix * mvPosition;
//// opaque_fragment output_fragment
gl_FragColor = vec4(outgoingLight, diffuseColor.a);
//// colorspace_fragment encodings_fragment
gl_FragColor = linearToOutputTexel(gl_FragColor);
//// tonemapping_fragment dithering_pars_fragment dithering_fragment premultiplied_alpha_fragment worldpos_vertex
//// fog_pars_vertex fog_vertex fog_pars_fragment fog_fragment alphatest_pars_fragment alphatest_fragment
//// logdepthbuf_pars_vertex logdepthbuf_vertex logdepthbuf_pars_fragment logdepthbuf_fragment
//// clipping_planes_pars_vertex clipping_planes_vertex clipping_planes_pars_fragment clipping_planes_fragment
//// color_pars_vertex color_vertex color_pars_fragment color_fragment batching_pars_vertex batching_vertex
//// morphtarget_pars_vertex morphtarget_vertex morphnormal_vertex skinning_pars_vertex skinbase_vertex
//// skinning_vertex skinnormal_vertex morphcolor_vertex morphinstance_vertex colorspace_pars_fragment
//// map_pars_fragment map_fragment alphamap_pars_fragment alphamap_fragment aomap_pars_fragment aomap_fragment
//// emissivemap_pars_fragment emissivemap_fragment displacementmap_pars_vertex displacementmap_vertex
//// envmap_common_pars_fragment envmap_pars_vertex envmap_vertex envmap_pars_fragment envmap_fragment
//// alphahash_pars_fragment alphahash_fragment lightmap_pars_fragment bumpmap_pars_fragment normalmap_pars_fragment
//// shadowmap_pars_vertex shadowmap_vertex shadowmap_pars_fragment
// These do nothing in three.js either, until the material or the renderer switches their feature on.
