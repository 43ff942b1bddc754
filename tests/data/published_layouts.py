#!/usr/bin/env python3
"""Writes a few generated images in a published set's layout, as its archive unpacks.

usage: published_layouts.py NAME FOLDER [TRAIN TEST]

NAME is mnist, fashion, cifar10, cifar100 or tiny_imagenet. Give FOLDER as `data`. TRAIN and TEST count the
images, which take the classes in turn; by default each split has one of each class. A class is a pattern under noise.
Tiny ImageNet's files have its names and hold PNG, which Python can write by itself.
"""
import gzip
import random
import struct
import sys
import zlib
from pathlib import Path

CLASSES = {"mnist": 10, "fashion": 10, "cifar10": 10, "cifar100": 100, "tiny_imagenet": 200}


def image(label: int, size: int) -> bytes:
    pattern = random.Random(label).getrandbits(8 * size) & int.from_bytes(b"\xc0" * size, "big")
    noise = random.getrandbits(8 * size) & int.from_bytes(b"\x3f" * size, "big")
    return (pattern | noise).to_bytes(size, "big")


def write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def lines(texts: list[str]) -> bytes:
    return "".join(f"{text}\n" for text in texts).encode()


def write_idx(folder: Path, train: list[int], test: list[int]) -> None:
    for split, labels in ("train", train), ("t10k", test):
        images = struct.pack(">4I", 0x803, len(labels), 28, 28) + b"".join(image(k, 28 * 28) for k in labels)
        write(folder / f"{split}-images-idx3-ubyte.gz", gzip.compress(images))
        classes = struct.pack(">2I", 0x801, len(labels)) + bytes(labels)
        write(folder / f"{split}-labels-idx1-ubyte.gz", gzip.compress(classes))


def write_cifar10(folder: Path, train: list[int], test: list[int]) -> None:
    folder /= "cifar-10-batches-bin"
    batches = {f"data_batch_{i + 1}": train[i * len(train) // 5:(i + 1) * len(train) // 5] for i in range(5)}
    for name, labels in (batches | {"test_batch": test}).items():
        write(folder / f"{name}.bin", b"".join(bytes([k]) + image(k, 3072) for k in labels))
    write(folder / "batches.meta.txt", lines([f"class{k}" for k in range(10)]))


def write_cifar100(folder: Path, train: list[int], test: list[int]) -> None:
    folder /= "cifar-100-binary"
    for name, labels in ("train", train), ("test", test):
        write(folder / f"{name}.bin", b"".join(bytes([k // 5, k]) + image(k, 3072) for k in labels))
    write(folder / "coarse_label_names.txt", lines([f"group{k}" for k in range(20)]))
    write(folder / "fine_label_names.txt", lines([f"class{k}" for k in range(100)]))


def picture(label: int, grey: bool) -> bytes:
    def chunk(content: bytes) -> bytes:
        return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))

    width = 64 if grey else 3 * 64
    pixels = image(label, 64 * width)
    rows = b"".join(b"\0" + pixels[start:start + width] for start in range(0, len(pixels), width))
    header = b"IHDR" + struct.pack(">2I5B", 64, 64, 8, 0 if grey else 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT" + zlib.compress(rows, 0)) + chunk(b"IEND")


def write_tiny_imagenet(folder: Path, train: list[int], test: list[int]) -> None:
    folder /= "tiny-imagenet-200"
    names = [f"n{1443537 + 1000 * k:08d}" for k in range(200)]
    for label in sorted(set(train)):
        files = [f"{names[label]}_{i}.JPEG" for i in range(train.count(label))]
        for file in files:  # a few of the real pictures are grey too
            write(folder / "train" / names[label] / "images" / file, picture(label, grey=label % 50 == 1))
        boxes = [f"{file}\t0\t10\t63\t58" for file in files]
        write(folder / "train" / names[label] / f"{names[label]}_boxes.txt", lines(boxes))
    for i, label in enumerate(test):
        write(folder / f"val/images/val_{i}.JPEG", picture(label, grey=False))
    annotations = [f"val_{i}.JPEG\t{names[label]}\t0\t32\t44\t62" for i, label in enumerate(test)]
    write(folder / "val/val_annotations.txt", lines(annotations))
    for i in range(3):
        write(folder / f"test/images/test_{i}.JPEG", picture(i, grey=False))
    write(folder / "wnids.txt", lines(names))
    write(folder / "words.txt", lines([f"{name}\tthing, kind of thing" for name in names]))


def main(name: str, folder: str, *counts: str) -> None:
    random.seed(1)
    classes = CLASSES[name]
    train, test = ([i % classes for i in range(int(count))] for count in counts or (classes, classes))
    writers = {"cifar10": write_cifar10, "cifar100": write_cifar100, "tiny_imagenet": write_tiny_imagenet}
    writers.get(name, write_idx)(Path(folder), train, test)


if __name__ == "__main__":
    if len(sys.argv) not in (3, 5) or sys.argv[1] not in CLASSES:
        sys.exit(__doc__)
    main(*sys.argv[1:])
