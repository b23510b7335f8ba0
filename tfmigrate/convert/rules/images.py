"""`tf.image`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tfmigrate.convert.rules.rule import Family, called, op

if TYPE_CHECKING:
    from tfmigrate.convert.writing.call import Call

rules = Family("tf.image")
SAMPLING = "TF2 samples at half-pixel centres"
METHODS = {
    "BILINEAR": "bilinear",
    "NEAREST_NEIGHBOR": "nearest",
    "BICUBIC": "bicubic",
    "AREA": "area",
}

rules.kept("image.per_image_standardization image.flip_left_right image.flip_up_down", "image")
rules.kept("image.rgb_to_grayscale", "images name")
rules.kept("image.convert_image_dtype", "image dtype saturate name", op("cast"))
rules.kept("image.decode_png", "contents channels dtype name")
rules.kept("image.random_flip_left_right image.random_flip_up_down", "image seed", op("random"))
rules.kept("image.random_brightness", "image max_delta seed", op("random"))
rules.kept("image.random_contrast", "image lower upper seed", op("random"))
rules.add(
    "random_crop image.random_crop", "value size seed name", "tf.image.random_crop", op("random")
)
rules.add(
    "image.resize_image_with_crop_or_pad image.resize_with_crop_or_pad",
    "image target_height target_width",
    "tf.image.resize_with_crop_or_pad",
)
rules.add(
    "image.resize_images image.resize",
    "images size method align_corners",
    "@resize_images",
    trap=SAMPLING,
)


def _resize_by(name: str, method: str) -> None:
    def write(call: Call) -> str:
        given = [call["images"], call["size"], repr(method), *call.keywords("align_corners")]
        return called("@resize_images", *given)

    rules.add(
        f"image.resize_{name.lower()}",
        "images size align_corners name-",
        "@resize_images",
        write=write,
        trap=SAMPLING,
    )
    rules.add(f"image.ResizeMethod.{name}", None, repr(method))


for pair in METHODS.items():
    _resize_by(*pair)
