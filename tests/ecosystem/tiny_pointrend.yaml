# PointRend, a few channels wide, for tests.
_BASE_: tiny_base.yaml
THING_CLASSES: [person, bicycle, bench]
MODEL:
  ROI_MASK_HEAD: {NAME: PointRendMaskHead, POOLER_TYPE: "", POINT_HEAD_ON: true, CONV_DIM: 16, FC_DIM: 32}
  POINT_HEAD: {NUM_CLASSES: 3, FC_DIM: 16}
