// Walls, towers and decks. Panels, trim and lights all follow from a face's own measurements.

VARYING vec3 world;
VARYING vec4 haze;
VARYING vec2 spot;  // metres from the middle of the face
flat VARYING vec4 face;  // half its width and height, whether it is upright, how much is team paint
flat VARYING vec3 facing;
flat VARYING vec3 stone;
flat VARYING vec3 team;

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 measures;
layout(location = 3) in vec4 paint;  // w: how much is team paint
layout(location = 4) in vec3 trim;

void main() {
    world = position;
    haze = haze_at(position);
    spot = measures.xy;
    face = vec4(measures.zw, step(abs(normal.z), 0.3), paint.w);
    facing = normal;
    stone = paint.rgb;
    team = trim;
    gl_Position = project(position);
}
#else
float blur;

float within(float gap, float reach) { return clamp((reach - gap) / blur + 0.5, 0.0, 1.0); }

float line(float gap, float reach) { return within(abs(gap), reach) * min(1.0, 2.5 * reach / blur); }

void main() {
    blur = max(fwidth(spot.x), fwidth(spot.y)) + 0.002;
    vec2 inset = face.xy - abs(spot);
    float upright = face.z, below_top = face.y - spot.y;
    vec2 panel_size = 2.0 * face.xy / max(floor(face.xy / vec2(1.7, 1.35) + 0.5), 1.0);
    vec2 panel = (spot + face.xy) / panel_size;
    vec2 seam = (0.5 - abs(fract(panel) - 0.5)) * panel_size;
    vec3 colour = stone * (0.95 + 0.09 * fract(dot(floor(panel), vec2(0.37, 0.61)) + face.x));
    colour *= 1.0 - 0.3 * line(min(seam.x, seam.y), 0.03);

    const vec3 STEEL = vec3(0.2, 0.23, 0.3);
    float banner = face.w * upright * within(abs(spot.x), face.x * 0.52) * within(1.3, min(below_top, face.y + spot.y));
    float stripe = upright * (1.0 - face.w) * within(abs(below_top - 1.5), 0.42);
    float border = (1.0 - upright) * within(abs(min(inset.x, inset.y) - 0.9), 0.2);
    colour = mix(colour, team * 0.92, max(banner, max(stripe, border)));
    float frame = max(within(min(inset.x, inset.y), 0.2), upright * within(below_top, 0.85));
    colour = mix(colour, STEEL, frame);
    colour += 0.2 * line(min(inset.x, inset.y), 0.04);
    colour *= 1.0 - upright * 0.22 * clamp(below_top / (2.0 * face.y), 0.0, 1.0);
    colour *= light_on(facing, sunlight_at(world + facing * 0.22, 1.0)) * 0.95;

    float lamp = line(below_top - 0.48, 0.09) * within(0.5, inset.x) + banner * line(spot.x, 0.07);
    colour = mix(colour, team * 0.8 + 0.42, min(lamp * upright, 1.0));
    pixel = vec4(mix(colour, haze.rgb, haze.a * (1.0 - 0.5 * banner)), 1.0);
}
#endif
