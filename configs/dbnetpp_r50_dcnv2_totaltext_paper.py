_base_ = ['_base_/r50_dcnv2_paper.py', '_base_/datasets/totaltext.py']
