"""The bundled model's network, with its branch for lines and reading directions."""

_base_ = 'mobile.py'

model = dict(
    det_head=dict(
        lines=True,
        module_loss=dict(
            # In small print, words such as "a" are only this tall.
            min_sidelength=3,
            # A page has a hundred times the words of a street photo.
            image_balance=0.7,
        ),
        postprocessor=dict(mask_thr=0.35),
    )
)
