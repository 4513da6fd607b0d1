-- +goose Up
ALTER TABLE messages ADD COLUMN attachments BLOB; -- AttachmentList
