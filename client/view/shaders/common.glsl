// What every shader shares: the view, the light and the haze.

layout(std140) uniform View {
    vec4 eye;  // w: the time
    vec4 forward;
    vec4 right;  // w: half the view's width, one metre ahead
    vec4 up;  // w: half its height
    vec4 shadow_centre;  // in the sun's axes; w: the reach of live shadows
    vec4 sun;  // w: the haze in each metre of air
    vec4 map;  // width, depth, lowest height, range of heights
    vec4 team_colours[2];
    vec4 sun_colour, shade_colour, haze_colour, zenith_colour;
    vec4 low_ground, high_ground, patch_ground, rock, peak, growth;
};

#ifdef VERTEX
#define VARYING out
#else
#define VARYING in
out vec4 pixel;
#endif

const float NEAR = 0.2, FAR = 14000.0, CELL = 8.0, SHADOW_DEPTH = 600.0;

vec3 in_shadow_map(vec3 world) {
    vec3 across = normalize(vec3(-sun.y, sun.x, 0.0));
    vec3 turned = vec3(dot(world, across), dot(world, cross(sun.xyz, across)), dot(world, sun.xyz));
    return (turned - shadow_centre.xyz) / vec3(shadow_centre.ww, -SHADOW_DEPTH);
}

vec4 project(vec3 world) {
#ifdef CASTING
    return vec4(in_shadow_map(world), 1.0);
#else
    vec3 offset = world - eye.xyz;
    float ahead = dot(offset, forward.xyz);
    float depth = (ahead * (FAR + NEAR) - 2.0 * FAR * NEAR) / (FAR - NEAR);
    return vec4(dot(offset, right.xyz) / right.w, dot(offset, up.xyz) / up.w, depth, ahead);
#endif
}

vec3 horizon_colour(vec3 direction) {
    float sunward = max(dot(direction, sun.xyz), 0.0);
    return haze_colour.rgb + sun_colour.rgb * (0.22 * sunward * sunward);
}

// The colour of the air before a point, and how much of the point it hides.
vec4 haze_at(vec3 world) {
    vec3 offset = world - eye.xyz;
    float range = length(offset) + 0.001;
    float thinning = 1.0 / (1.0 + max(world.z - map.z, 0.0) * 0.0022);
    float hidden = 1.0 - exp(-range * sun.w * thinning);
    vec3 blue = mix(haze_colour.rgb, zenith_colour.rgb, 0.36);
    return vec4(mix(blue, horizon_colour(offset / range), hidden * hidden), hidden);
}

vec3 light_on(vec3 normal, float sunlit) {
    float facing = clamp(dot(normal, sun.xyz) * 1.15 + 0.05, 0.0, 1.0);
    vec3 bounce = low_ground.rgb * (0.16 * (1.0 - normal.z));
    return shade_colour.rgb * (0.86 + 0.16 * normal.z) + bounce + sun_colour.rgb * facing * sunlit;
}

// A paint's w is 0 for plain, 1 for team, 2 for glowing and 3 for glowing in the team's colour.
vec3 shade_paint(vec4 paint, vec3 team, vec3 normal, vec3 to_eye) {
    vec3 base = paint.rgb * mix(vec3(1.0), team, mod(paint.w, 2.0));
    float rim = pow(max(1.0 - abs(dot(normal, to_eye)), 0.0), 3.0);
    float gleam = pow(max(dot(normal, normalize(to_eye + sun.xyz)), 0.0), 14.0);
    float fill = 0.2 * max(dot(normal, normalize(to_eye + up.xyz - 0.6 * right.xyz)), 0.0);
    vec3 lit = base * (light_on(normal, 0.9) + fill) + haze_colour.rgb * rim * 0.13;
    return paint.w > 1.5 ? base + 0.16 : lit + sun_colour.rgb * gleam * 0.22;
}

#if defined(FRAGMENT) && defined(LIVE_SHADOWS)
uniform sampler2DShadow shadows;

// Beyond the reach of live shadows, the baked value takes over.
float sunlight_at(vec3 world, float baked) {
    vec3 place = in_shadow_map(world);
    float beyond = smoothstep(0.8, 0.98, max(abs(place.x), abs(place.y)));
    place = place * 0.5 + vec3(0.5, 0.5, 0.4999);
    const float STEP = 0.0003;
    float lit = texture(shadows, place + vec3(STEP, STEP * 0.4, 0.0))
        + texture(shadows, place + vec3(-STEP * 0.4, STEP, 0.0))
        + texture(shadows, place + vec3(-STEP, -STEP * 0.4, 0.0))
        + texture(shadows, place + vec3(STEP * 0.4, -STEP, 0.0));
    return mix(lit * 0.25, baked, beyond);
}
#else
float sunlight_at(vec3 world, float baked) { return baked; }
#endif
