_base_ = ['_base_/r50_dcnv2.py', '_base_/datasets/ctw1500.py']
